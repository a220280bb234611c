//! `read_url`, against a site of the test's own on loopback.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::*;

struct Site {
    port: u16,
    visits: Arc<AtomicUsize>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), visits: Arc::default() };
        let (port, visits) = (site.port, site.visits.clone());
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                visits.fetch_add(1, Ordering::SeqCst);
                let mut lines = BufReader::new(&mut stream).lines();
                let request = lines.next_line().await.unwrap().unwrap();
                while lines.next_line().await.unwrap().is_some_and(|header| !header.is_empty()) {}
                _ = stream.write_all(&answer(request.split(' ').nth(1).unwrap(), port)).await;
            }
        });
        site
    }

    fn url(&self, host: &str, path: &str) -> Value {
        json!({ "url": format!("http://{host}:{}{path}", self.port) })
    }
}

fn answer(path: &str, port: u16) -> Vec<u8> {
    let moved = |to: &str| (format!("302 Found\r\nlocation: {to}"), Vec::new());
    let (head, body) = match path {
        "/page" => (
            "200 OK\r\ncontent-type: text/html; charset=iso-8859-1".into(),
            b"<script>no()</script><h1>Caf\xe9</h1>".to_vec(),
        ),
        "/huge" => ("200 OK".into(), vec![b'x'; 6 << 20]),
        "/deep" => ("200 OK\r\ncontent-type: text/html".into(), b"<span>".repeat(2000)),
        "/moved" => moved("/page"),
        "/loop" => moved("/loop"),
        "/away" => moved(&format!("http://localhost:{port}/page")),
        _ => ("404 Not Found".into(), Vec::new()),
    };
    [format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n", body.len()).into_bytes(), body].concat()
}

#[tokio::test]
async fn a_private_address_is_never_contacted_however_it_is_written() {
    let (mut bench, site) = (Bench::new(), Site::start().await);
    bench.terms.permissions = PermissionMode::Full;
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        bench.refuses("read_url", site.url(host, "/page"), "private_hosts").await;
    }
    let file = format!("file://{}", bench.path("a").display());
    bench.refuses("read_url", json!({ "url": file }), "Only http").await;
    assert_eq!(site.visits.load(Ordering::SeqCst), 0);

    bench.terms.web.private_hosts = vec!["127.0.0.1".into()];
    bench.refuses("read_url", site.url("127.0.0.1", "/away"), "localhost is a private address").await;
    assert_eq!(site.visits.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn each_site_asks_in_plan_mode_too_and_a_redirect_is_no_way_round() {
    let (mut bench, site) = (Bench::new(), Site::start().await);
    bench.terms.access = Access::Read;
    bench.terms.web.private_hosts = vec!["127.0.0.1".into(), "LOCALHOST".into()];
    let petition = bench.asks("read_url", site.url("localhost", "/page")).await;
    assert_eq!(site.visits.load(Ordering::SeqCst), 0);

    bench.terms.permitted = true;
    assert_eq!(bench.does("read_url", site.url("127.0.0.1", "/moved")).await, "# Café\n");
    bench.fails("read_url", site.url("127.0.0.1", "/away"), "another site").await;
    bench.terms.allowances = petition.grants;
    assert_eq!(bench.does("read_url", site.url("127.0.0.1", "/away")).await, "# Café\n");
    for (path, why) in
        [("/loop", "limit of 10"), ("/huge", "5 MiB"), ("/deep", "1000 levels"), ("/gone", "404")]
    {
        bench.fails("read_url", site.url("127.0.0.1", path), why).await;
    }
}
