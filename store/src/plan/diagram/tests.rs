use crate::plan::{Badge, DiagramDraft, Draft, NodeClass, Plan, Settings, export};

const ONE_OF_EACH: [(&str, &str); 9] = [
    (
        "flowchart",
        "flowchart TD\nR[Report 报告]:::input --> V{Has rows?}:::decision\nV -->|yes| E[Export<br/>Vec<String>]:::process --> F[(CSV file)]:::data\nV -->|no| X[Refuse]:::risk",
    ),
    (
        "sequence",
        "sequenceDiagram\nactor U as User\nU->>API: GET /reports.csv\nloop each page\nAPI->>DB: next rows\nDB-->>API: 500 rows\nend\nAPI-->>U: the file",
    ),
    (
        "state",
        "stateDiagram-v2\n[*] --> Pending\nPending --> Approved: agree\nPending --> Skipped: skip\nApproved --> [*]\nclass Skipped risk",
    ),
    (
        "er",
        "erDiagram\nUSER ||--o{ REPORT : owns\nREPORT ||--|{ ROW : holds\nUSER |o..o| API-KEY : \"signs with\"\nUSER {\nint id PK\nvarchar(80) name UK \"as shown\"\n}\nREPORT {\nint id PK\nint user_id FK\n}",
    ),
    (
        "class",
        "classDiagram\nclass Exporter {\n<<interface>>\n+write(List~Row~ rows)\n}\nExporter <|-- Csv\nExporter <|-- Json\nclass Csv:::process",
    ),
    (
        "gantt",
        "gantt\ntitle Rollout\ndateFormat YYYY-MM-DD\nsection Build\nExporter :a, 2026-01-05, 5d\nManual :after a, 2d\nsection Ship\nRelease :crit, r, 2026-01-13, 1d\nLive :milestone, after r, 0d",
    ),
    ("mindmap", "mindmap\n  root((Export))\n    Formats\n      CSV\n      JSON\n    Limits\n      Rows"),
    ("timeline", "timeline\ntitle Releases\nsection 2026\nJanuary : CSV : Manual\nMarch : JSON"),
    (
        "journey",
        "journey\ntitle Export\nsection Report\nOpen it: 5: Ana\nClick export: 3: Ana\nWait: 1: Ana, Bo",
    ),
];

fn draft(diagrams: &[(&str, &str)]) -> Draft {
    let diagram = |(id, source): &(&str, &str)| DiagramDraft {
        id: (*id).into(),
        mermaid: (*source).into(),
        ..DiagramDraft::default()
    };
    Draft { text: "# Export\n".into(), title: None, diagrams: diagrams.iter().map(diagram).collect() }
}

fn read(draft: Draft, previous: Option<&Plan>) -> Plan {
    Plan::read(draft, previous, &Settings::default()).unwrap()
}

fn with(source: &str) -> Plan {
    read(draft(&[("one", source)]), None)
}

#[test]
fn all_nine_types_are_drawn() {
    let draw =
        |(name, source)| format!("{name}\n\n{}", with(source).diagrams[0].draw().unwrap().rows.join("\n"));
    insta::assert_snapshot!(ONE_OF_EACH.map(draw).join("\n\n"));
}

#[test]
fn all_nine_types_are_exported_as_svg() {
    for (name, source) in ONE_OF_EACH {
        let svg = with(source).diagrams[0].svg().unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(svg.starts_with("<svg") && !svg.contains("<script"), "{name}");
    }
}

#[test]
fn a_class_tints_its_own_node() {
    let drawing = with("flowchart LR\n报告:::input --> Plain --> File:::data").diagrams[0].draw().unwrap();
    let tinted = |class| -> String {
        let own = drawing.tints.iter().filter(|tint| tint.class == class);
        own.flat_map(|tint| drawing.rows[tint.row][tint.bytes.clone()].chars())
            .filter(|each| each.is_alphabetic())
            .collect()
    };
    assert_eq!([tinted(NodeClass::Input), tinted(NodeClass::Data)], ["报告", "File"]);
}

#[test]
fn whatever_acts_loads_or_is_too_large_is_dropped() {
    let crowd = format!("graph TD\n{}", (0..41).map(|node| format!("n{node}\n")).collect::<String>());
    let long = format!("graph TD\nA[{}]", "x".repeat(8200));
    for (source, reason) in [
        ("pie\n\"a\": 1", "not supported"),
        ("", "no Mermaid source"),
        (&crowd, "limit is 40"),
        (&long, "8 KB"),
        ("graph TD; A-->B; click A run", "click"),
        ("classDiagram\nclass A\nlink A \"https://example.com\"", "link"),
        ("sequenceDiagram\nlink A: Home @ https://example.com", "link"),
        ("gantt\nclick a href \"https://example.com\"", "href"),
        ("graph TD\nA[\"JavaScript:go()\"]", "javascript:"),
        ("graph TD\nA[\"data:text/html,x\"]", "data:"),
        ("graph TD\nA\nstyle A fill:url(x)", "url()"),
        ("graph TD\nA[\"@import 'x'\"]", "@import"),
        ("graph TD\nA@{ img: \"https://example.com/a.png\" }", "images"),
        ("graph TD\nA[Hello<b>bold</b>]", "HTML"),
        ("graph TD\nA[\"<img src=x>\"]", "HTML"),
        ("%%{init: {'securityLevel': 'loose'}}%%\ngraph TD\nA", "security"),
        ("---\nconfig:\n  themeCSS: x\n---\ngraph TD\nA", "security"),
    ] {
        let plan = with(source);
        assert!(
            plan.diagrams.is_empty() && plan.dropped[0].reason.contains(reason),
            "{source}: {:?}",
            plan.dropped
        );
    }
}

#[test]
fn ordinary_words_and_marks_are_not_dropped() {
    for source in [
        "graph TD\nLink --> Click\nlink --> url(Short URL)\nA[\"save; click OK now\"] <--> B[one<br>two]",
        "graph TD\nA[\"Vec<Link>, Map<K, V>, a < b, /users/<id>\"]:::data --> B[\"JavaScript: the UI, data: rows\"]",
        "%%{init: {'theme': 'dark'}}%%\n%% click A later\ngraph TD\nA[Security review]",
        "classDiagram\nclass Link {\n<<table>>\ncallback onDone\n+get_url() String\n+url()\n}\nLink <|-- Short",
        "erDiagram\nPOST {\nlink target \"where it goes\"\n}",
        "journey\nsection Buy\nclick the button: 5: Me",
        "```mermaid\ngraph TD\\nA --> B\n```".replace("\\n", "\n").as_str(),
    ] {
        let plan = with(source);
        assert_eq!((plan.dropped, &plan.diagrams[0].error), (vec![], &None), "{source}");
    }
}

#[test]
fn a_syntax_error_keeps_the_diagram_and_is_reported() {
    let plan = with("flowchart LR\nA --> [");
    assert!(plan.diagrams[0].draw().is_err());
    assert!(plan.report().contains("one has a syntax error"));
    assert!(export::html(&plan, 1).contains("A --&gt; ["));
}

#[test]
fn revisions_badge_their_diagrams_and_the_hash_covers_them() {
    let first =
        read(draft(&[("same", "graph TD\nA"), ("flow", "graph TD\nB"), ("old", "graph TD\nC")]), None);
    let second = read(
        draft(&[("same", "graph TD\nA"), ("flow", "graph TD\nD"), ("more", "graph TD\nE")]),
        Some(&first),
    );
    let badges: Vec<Badge> = second.diagrams.iter().map(|diagram| diagram.status).collect();
    assert_eq!(badges, [Badge::Unchanged, Badge::Updated, Badge::New]);
    assert_eq!(second.removed, ["old"]);
    assert_ne!(first.hash, second.hash);
}

#[test]
fn unchanged_text_from_a_person_keeps_the_diagrams_and_the_hash() {
    let first = read(draft(&[("../a b", "graph TD\nA"), ("a-b", "graph TD\nB"), ("bad", "pie")]), None);
    let paths: Vec<String> = export::files(&first, 1).into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["plan.md", "plan.json", "diagrams/a-b.mmd", "diagrams/a-b-2.mmd"]);
    assert_eq!(read(Draft::edited(first.text.clone(), &first), Some(&first)).hash, first.hash);
}

#[test]
fn a_fence_keeps_its_id_when_another_is_put_before_it() {
    let fenced = |nodes: &[&str]| {
        let fences: String =
            nodes.iter().map(|node| format!("```mermaid\ngraph TD\n{node}\n```\n")).collect();
        Draft { text: format!("# T\n## Design\n{fences}"), ..Draft::default() }
    };
    let second = read(fenced(&["B", "A"]), Some(&read(fenced(&["A"]), None)));
    let found: Vec<_> =
        second.diagrams.iter().map(|each| (each.id.as_str(), each.status, each.lines.clone())).collect();
    assert_eq!(found, [("design-2", Badge::New, Some(3..=6)), ("design", Badge::Unchanged, Some(7..=10))]);
}

#[test]
fn the_settings_limit_diagrams() {
    let two = draft(&[("a", "graph TD\nA"), ("b", "graph TD\nB")]);
    let kept = |settings| Plan::read(two.clone(), None, &settings).unwrap().diagrams.len();
    assert_eq!(kept(Settings { max_diagrams: 1, ..Settings::default() }), 1);
    assert_eq!(kept(Settings { diagrams: false, ..Settings::default() }), 0);
    assert!(
        serde_json::from_str::<Settings>(r#"{"max_diagrams": 9}"#)
            .unwrap_err()
            .to_string()
            .contains("0 to 8")
    );
}
