//! A tree of elements, and its text.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

pub struct Element {
    category: String,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Element>,
}

impl Element {
    pub fn new(category: &str, name: &str) -> Self {
        Self { category: category.to_owned(), attributes: Vec::new(), children: Vec::new() }.with("name", name)
    }

    pub fn typed(category: &str, name: &str, ty: &str) -> Self {
        Self::new(category, name).with("type", ty)
    }

    pub fn with(mut self, attribute: &'static str, value: &str) -> Self {
        self.attributes.push((attribute, value.to_owned()));
        self
    }

    pub fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn write(&self, xml: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, value.as_str()));
        let element = xml.create_element(&*self.category).with_attributes(attributes);
        if self.children.is_empty() {
            return element.write_empty().map(drop);
        }
        element.write_inner_content(|xml| self.children.iter().try_for_each(|child| child.write(xml))).map(drop)
    }
}

/// A document of the `definitions`, which are XML already, and then the elements.
pub fn document(definitions: &[&str], elements: &[Element]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.config_mut().add_space_before_slash_in_empty_elements = true;
    let contents = |xml: &mut Writer<Vec<u8>>| {
        for text in definitions {
            xml.write_event(Event::Text(BytesText::from_escaped(format!("\n{}\n", text.trim_end()))))?;
        }
        elements.iter().try_for_each(|element| element.write(xml))
    };
    let written = xml.write_event(Event::Decl(BytesDecl::new("1.0", None, None))).and_then(|()| {
        let root = xml.create_element("materialx").with_attributes([("version", "1.39"), ("colorspace", "lin_rec709")]);
        root.write_inner_content(contents).map(drop)
    });
    written.expect("text can be written to memory");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}
