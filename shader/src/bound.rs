//! Bakes the images of a partition.

use matbake_bake::{BakeError, Baker, CustomMap, FIELDS, MapSource, Size, Texture};
use matbake_graph::Material;
use matbake_graph::plan::Source;
use matbake_ir::Value;
use matbake_ir::expr::{Builder, Prim, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::partition::{Binding, BoundImage, Content, Partition, roots, stored};
use crate::replay::{read_plane, replay};

/// Bakes the [`images`](Partition::images) of a partition, in their order, with all their mip levels.
///
/// They are quantised, dithered and reduced as a bake's maps are, so an image that is one of those
/// maps has its bytes. The exception is a `normal` beside a roughness that is not in an `orm` image:
/// its alpha is the length of the mean normal, by which the shader widens that roughness.
pub fn encode_bound(baker: &Baker, partition: &Partition) -> Result<Vec<Texture>, BakeError> {
    let (mut sizes, mut textures) = (FxHashSet::default(), Vec::new());
    for image in partition.images().iter().filter(|image| sizes.insert(image.size)) {
        textures.extend(bake_at(baker, partition, image.size)?);
    }
    let numbers: FxHashMap<&str, usize> = partition.images().iter().map(|image| image.name.as_str()).zip(0..).collect();
    textures.sort_by_key(|texture| numbers.get(texture.map.as_str()).copied());
    Ok(textures)
}

/// All the images of one size are one bake, and share its work.
fn bake_at(baker: &Baker, partition: &Partition, size: Size) -> Result<Vec<Texture>, BakeError> {
    let (whole, builder) = (&partition.plan, Builder::new(partition.max_ops));
    let images: Vec<&BoundImage> = partition.images().iter().filter(|image| image.size == size).collect();
    let is_mapped = |port: &str| images.iter().any(|image| image.content.has_port(port));

    let mut sources: Vec<(&str, Binding)> =
        roots(whole).filter(|(port, _)| is_mapped(port)).map(|(port, root)| (port, Binding::Value(root))).collect();
    let (mut maps, mut lanes) = (Vec::new(), 0);
    for image in &images {
        let source = match &image.content {
            Content::Map(_) if image.name == "normal" && !is_mapped("roughness") => MapSource::NormalAndLength,
            Content::Map(_) => MapSource::Declared,
            Content::Fields(bindings) => {
                let first = lanes;
                sources.extend(bindings.iter().map(|&binding| (FIELDS, binding)));
                lanes += bindings.iter().map(|binding| binding.lanes(whole)).sum::<usize>();
                MapSource::Fields(first..lanes)
            }
        };
        maps.push(CustomMap { name: &image.name, format: image.format, source });
    }

    // The height under a bound normal has a plane, which is cheaper to read than to compute again.
    let relief = whole.relief.filter(|_| is_mapped("normal"));
    let height = roots(whole).find(|&(port, _)| port == "height").zip(relief);
    let given = height.map(|((_, root), relief)| (root, read_plane(&builder, &whole.planes, relief.plane)));
    let values =
        sources.iter().filter_map(|source| if let Binding::Value(value) = source.1 { Some(value) } else { None });
    let values: Vec<Value> = values.collect();
    let given = given.into_iter().collect();
    let terms = replay(
        &builder,
        &whole.expr,
        &values,
        &given,
        |plane, size, at| at.apply(Prim::Sample(plane, size)),
        |plane| plane,
    );
    let terms: FxHashMap<Value, Term<'_>> = values.into_iter().zip(terms).collect();
    let terms_of = |binding: Binding| match binding {
        Binding::Value(value) => vec![terms[&value]],
        Binding::Plane(position) => match &whole.planes[position].source {
            Source::Image(image) => stored(&builder, image, position),
            _ => vec![read_plane(&builder, &whole.planes, position)],
        },
    };
    let ported = sources
        .iter()
        .flat_map(|&(port, binding)| terms_of(binding).into_iter().map(move |term| (port.to_owned(), term)));
    let (ports, terms): (Vec<String>, Vec<Term<'_>>) = ported.unzip();

    let mut plan = whole.clone();
    (plan.expr, plan.ports) =
        (builder.finish(&terms).map_err(|error| matbake_graph::refusal("output", &error))?, ports);
    (plan.size, plan.relief) = (size, relief);
    let mut declaration = Material::common_declaration();
    (declaration.alpha, declaration.tiling) = (partition.alpha, whole.tiling);
    Ok(matbake_bake::prepare_plan(baker, plan, declaration, &maps, partition.max_ops)?.textures()?.0)
}
