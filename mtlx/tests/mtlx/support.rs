use std::num::NonZeroUsize;

use matbake_bake::{Backend, BakeError, Baker, Options, Resources, Size};
use matbake_graph::{File, Files, Graph, GraphError};
use matbake_images::{Channels, Pixels, Samples};
use matbake_mtlx::Document;

/// XML from a shorthand, with one element on a line.
///
/// `add a:float in1:float=2 in2:float@b` is a node `a` with a value and a link. `@b.out` picks an output, `@/g` links a graph,
/// `@$x` an interface, and `;unit=foot` after an input adds an attribute. A line that starts with `<` is kept.
pub fn xml(lines: &str) -> String {
    let attributes = |text: &str| {
        let mut parts = text.split(';');
        let (name, rest) = parts.next().unwrap().split_once(':').unwrap();
        let (ty, source) = rest.split_at(rest.find(['=', '@']).unwrap_or(rest.len()));
        let source = match (source.strip_prefix('='), source.strip_prefix('@')) {
            (Some(value), _) => format!(" value=\"{value}\""),
            (_, Some(link)) => {
                let (link, output) = link.split_once('.').unwrap_or((link, ""));
                let kinds = [("/", "nodegraph"), ("$", "interfacename"), ("", "nodename")];
                let (kind, link) =
                    kinds.iter().find_map(|(mark, kind)| Some((kind, link.strip_prefix(mark)?))).unwrap();
                format!(" {kind}=\"{link}\" output=\"{output}\"")
            }
            _ => String::new(),
        };
        let more = String::from_iter(parts.map(|part| format!(" {}\"", part.replacen('=', "=\"", 1))));
        format!("name=\"{name}\" type=\"{ty}\"{source}{more}")
    };
    let line = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [tag, head, ref inputs @ ..] if !tag.starts_with('<') => {
            let inputs = String::from_iter(inputs.iter().map(|input| format!("<input {}/>", attributes(input))));
            format!("<{tag} {}>{inputs}</{tag}>\n", attributes(head))
        }
        _ => format!("{}\n", line.trim()),
    };
    lines.lines().map(line).collect()
}

/// A document whose root is line 1, so the first of `lines` is line 2.
pub fn text(version: &str, lines: &str) -> String {
    format!("<materialx version=\"{version}\">\n{}</materialx>\n", xml(lines))
}

pub fn read(text: &str, files: &Files) -> Result<Document, GraphError> {
    Document::read("test.mtlx", text.as_bytes(), files, &[])
}

pub fn document(lines: &str) -> Document {
    read(&text("1.39", lines), &images()).unwrap()
}

pub fn picture(size: Size, channels: Channels, codes: &[u8]) -> File {
    File::from_pixels("picture", Pixels::new(size, channels, Samples::U8(codes.to_vec())).unwrap())
}

/// `quad.png` is 2×2, with the greys 0, 51 above 102, 255. `N.png` is one texel of grey N.
pub fn images() -> Files {
    let quad = Files::default().with_file("quad.png", picture(Size::new(2, 2), Channels::Grey, &[0, 51, 102, 255]));
    let grey = |code: u8| picture(Size::new(1, 1), Channels::Grey, &[code]);
    [51, 102, 153].into_iter().fold(quad, |files, code| files.with_file(&format!("{code}.png"), grey(code)))
}

pub fn baker() -> Baker {
    let mut resources = Resources::default();
    (resources.backend, resources.threads) = (Backend::Interp, Some(NonZeroUsize::MIN));
    Baker::new(&resources).unwrap()
}

pub fn sized([width, height]: [u32; 2]) -> Options {
    let mut options = Options::default();
    options.size = Some(Size::new(width, height));
    options
}

/// Each lane of what is at a path, by rows from the top.
pub fn try_lanes(document: &Document, path: &str, mut options: Options) -> Result<Vec<Vec<f32>>, GraphError> {
    let graph = Graph::from(document.bakes_of_node(path)?.remove(0));
    options.node = Some(path.into());
    match baker().prepare(&graph, &options).and_then(|bake| bake.planes()) {
        Ok((planes, _)) => Ok(planes["node"].lanes().into_iter().map(<[f32]>::to_vec).collect()),
        Err(BakeError::Graph(error)) => Err(error),
        Err(error) => panic!("{error}"),
    }
}

pub fn lanes(document: &Document, path: &str, size: [u32; 2]) -> Vec<Vec<f32>> {
    try_lanes(document, path, sized(size)).unwrap()
}

/// The lanes at the middle of the square.
pub fn value(document: &Document, path: &str) -> Vec<f32> {
    lanes(document, path, [1, 1]).concat()
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len(), "{found:?} is not {expected:?}");
    let error = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(error <= tolerance, "off by {error}: {found:?} is not {expected:?}");
}

/// Holds the node `n` to its value.
#[track_caller]
pub fn assert_value(lines: &str, expected: &[f32]) {
    assert_near(&value(&document(lines), "n"), expected, 1e-5);
}

/// The file, the line and the reason.
pub fn told(error: &GraphError) -> String {
    let place = error.place().unwrap_or_else(|| panic!("{error} has no place"));
    format!("{}:{}: {}", place.file.rsplit(['/', '\\']).next().unwrap(), place.span.line, error.reason)
}

/// Runs on the stack that a library may count on.
pub fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
