//! A diagram as SVG that can stand inside a page.

use merman::svg::{SvgPipeline, SvgRenderOptions, sanitize_svg_id};
use merman::{MermaidEngine, Renderer, SourcePresentationConfig, SvgRequest};
use serde_json::json;

use super::engine::{describe, guarded};
use super::{Diagram, NodeClass};

impl Diagram {
    /// Holds no script, link or outside resource, and its ids and styles touch nothing else on the page.
    pub fn svg(&self) -> Result<String, String> {
        let source = self.styled(|class| {
            let (fill, stroke) = colours(class);
            format!("fill:{fill},stroke:{stroke},color:#1c2128")
        })?;
        let id = sanitize_svg_id(&format!("svg-{}", self.id));
        guarded(move |control| {
            let config = SourcePresentationConfig::from_value(json!({
                "theme": "base",
                "look": "classic",
                "layout": "dagre",
                "htmlLabels": false,
                "themeVariables": {
                    "primaryColor": "#eef2f8",
                    "primaryBorderColor": "#8494ab",
                    "primaryTextColor": "#1c2128",
                    "secondaryColor": "#e7f4ec",
                    "tertiaryColor": "#f8f9fb",
                    "edgeLabelBackground": "#ffffff",
                    "lineColor": "#59636e",
                },
            }));
            let request = SvgRequest {
                options: SvgRenderOptions { diagram_id: Some(id.clone()), ..SvgRenderOptions::default() },
                pipeline: Some(SvgPipeline::parity().with_static_inline_contract(id)),
                ..SvgRequest::default()
            };
            let renderer =
                Renderer::new().with_presentation_engine(MermaidEngine::new().with_site_config(config));
            Ok(renderer.render_svg_with(&source, request, control).map_err(describe)?.svg().to_owned())
        })
    }
}

/// Fill and stroke.
fn colours(class: NodeClass) -> (&'static str, &'static str) {
    match class {
        NodeClass::Input => ("#dcf5e3", "#2f8f4e"),
        NodeClass::Process => ("#ddeafe", "#3b74d1"),
        NodeClass::Data => ("#d8f3f5", "#1b8a96"),
        NodeClass::System => ("#ebe2fb", "#8259cf"),
        NodeClass::External => ("#eceef1", "#7a838e"),
        NodeClass::Decision => ("#fdf1cf", "#b98509"),
        NodeClass::Risk => ("#fde0df", "#cf3d3a"),
    }
}
