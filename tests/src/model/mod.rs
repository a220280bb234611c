//! A model that says what the test tells it to, in OpenAI's chat protocol. Past its script, it says "Done."

mod reply;
mod request;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

pub use self::reply::{Reply, Stream};
pub use self::request::Request;
use crate::patience::poll;

pub struct Model {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    /// Each is used once, by the first request whose news has its cue.
    replies: Vec<(String, Reply)>,
    requests: Vec<Request>,
}

impl Model {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model = Self { address: listener.local_addr().unwrap(), script: Arc::default() };
        let script = model.script.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(answer(socket, script.clone()));
            }
        });
        model
    }

    /// The `[model]` table that leads here.
    pub fn config(&self) -> String {
        let table = "[model]\nprovider = 'openai-compatible'\nname = 'scripted'\napi_key_env = 'MODEL_KEY'";
        format!("{table}\nbase_url = 'http://{}/v1'\n", self.address)
    }

    /// Queues replies to the next requests.
    pub fn will(&self, replies: impl IntoIterator<Item = Reply>) {
        replies.into_iter().for_each(|reply| self.when("", reply));
    }

    /// Queues a reply to the next request that has the cue in its [`Request::news`].
    pub fn when(&self, cue: &str, reply: Reply) {
        self.script.lock().unwrap().replies.push((cue.to_owned(), reply));
    }

    /// Queues a reply that the test writes as it goes.
    pub fn hold(&self) -> Stream {
        let (reply, stream) = Reply::held();
        self.will([reply]);
        stream
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }

    /// Starts afresh. Whatever a test is about, it fails on a history that a real provider would refuse.
    pub fn forget(&self) {
        let script = std::mem::take(&mut *self.script.lock().unwrap());
        assert_eq!(script.requests.iter().find_map(Request::fault), None);
    }

    /// Waits for the first request that has the text in its [`Request::news`].
    pub async fn hears(&self, text: &str) -> Request {
        let heard = poll(async || self.requests().into_iter().find(|request| request.news().contains(text)));
        heard.await.unwrap_or_else(|| {
            let news: Vec<String> = self.requests().iter().map(Request::news).collect();
            panic!("the model never heard {text:?}, only {news:#?}")
        })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.forget();
        }
    }
}

impl Script {
    fn reply_to(&mut self, request: Request) -> Reply {
        let news = request.news();
        self.requests.push(request);
        let cued = self.replies.iter().position(|(cue, _)| news.contains(cue));
        cued.map_or_else(|| Reply::text("Done."), |index| self.replies.remove(index).1)
    }
}

async fn answer(mut socket: TcpStream, script: Arc<Mutex<Script>>) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let request = Request::read(&mut socket).await?;
    let Reply(mut pieces) = script.lock().unwrap().reply_to(request);
    loop {
        socket.write_all(pieces.recv().await?.as_bytes()).await.ok()?;
    }
}
