//! `toolvet tools`: the smallest MCP client that can ask a server for its whole list.

use std::io::Write;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use toolvet::escaped;
use toolvet::json::{Limits, Value};

use crate::proxy::lines::lines;
use crate::proxy::process::{self, Ending, GRACE, Server, ServerArgs};
use crate::proxy::protocol::json::{self, Object};
use crate::proxy::protocol::listing::Listing;
use crate::proxy::protocol::{Line, Outline, message};
use crate::{Failure, Outcome, in_ascii, note};

/// The newest revision that begins with `initialize`. An older server answers with its own.
const HANDSHAKE_REVISION: &str = "2025-11-25";
const STATELESS_REVISION: &str = "2026-07-28";

/// Some servers list a tool only to a client that can serve it, so this one claims everything.
const CAPABILITIES: &str = r#"{"roots":{},"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}},"tasks":{"requests":{"sampling":{"createMessage":{}},"elicitation":{"create":{}}}}}"#;

/// The list is read again if the server announces a change meanwhile, but no more often than this.
const MOST_READS: usize = 3;
const LONGEST_LINE: usize = 64 << 20;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) fn run(args: &Args, out: &mut impl Write) -> Result<Outcome, Failure> {
    let mut client = Client::start(&args.server)?;
    let listing = client.catalog().map_err(|cause| {
        Failure::Input(format!("cannot list the tools of {}: {cause}", client.server.name()))
    });
    client.close();
    let listing = listing?;
    if listing.has_looped {
        note("the server gave the same cursor twice, so its list was ended there");
    }
    let entries = listing.pages.iter().flat_map(|page| &page.entries);
    let entries: Vec<_> = entries.map(|entry| format!("\n{}", indented(entry))).collect();
    writeln!(out, "{{\n  \"tools\": [{}\n  ]\n}}", entries.join(","))?;
    Ok(Outcome::Clean)
}

/// A definition on several lines, to be reviewed and compared. It is in ASCII, so that no character
/// can hide in it, and no shell's encoding can change it on its way into a file.
fn indented(entry: &str) -> String {
    // What cannot be written anew without a change, such as a repeated key, stays on one line.
    let value = Value::parse(entry.as_bytes(), Limits::NONE).ok();
    let text = value.and_then(|value| serde_json::to_string_pretty(&value).ok());
    let text = text.unwrap_or_else(|| entry.replace(['\t', '\r'], " "));
    text.lines().map(|line| format!("    {}", in_ascii(line))).collect::<Vec<_>>().join("\n")
}

/// The object that tells a server who asks. The revisions differ only in its keys.
fn introduction(prefix: &str, revision: &str, capabilities_key: &str) -> String {
    let info = Value::object([("name", "toolvet".into()), ("version", toolvet::VERSION.into())]);
    let (revision, info) = (Value::from(revision).to_json(), info.to_json());
    let mut object = Object::default();
    for (key, value) in
        [("protocolVersion", &*revision), (capabilities_key, CAPABILITIES), ("clientInfo", &info)]
    {
        object.set(&[prefix, key].concat(), value);
    }
    object.to_json()
}

/// The newest revision with a handshake among those that a server's error says it supports.
fn supported_handshake(error: &str) -> Option<String> {
    let supported = Object::parse(error)?.object("data").get("supported")?;
    let supported: Vec<String> = serde_json::from_str(supported).ok()?;
    supported.into_iter().filter(|revision| revision.as_str() < STATELESS_REVISION).max()
}

enum News {
    Line(Line),
    OutputEnded,
    Process(Ending),
}

struct Client {
    server: Server,
    to_server: Sender<String>,
    news: Receiver<News>,
    timeout: Duration,
    requests: u64,
    has_list_changed: bool,
    has_output_ended: bool,
    /// How the server has ended, if it has.
    exit: Option<String>,
}

impl Client {
    fn start(args: &ServerArgs) -> Result<Self, Failure> {
        let (sender, news) = mpsc::sync_channel(16);
        let from_process = sender.clone();
        let (server, mut pipes) =
            Server::start(args, move |ending| _ = from_process.send(News::Process(ending)))?;
        thread::spawn(move || {
            let lines = lines(pipes.output, LONGEST_LINE).map(News::Line);
            lines.chain([News::OutputEnded]).try_for_each(|news| sender.send(news).ok())
        });
        // A server that does not read must not keep this client from its deadline.
        let (to_server, messages) = mpsc::channel::<String>();
        thread::spawn(move || {
            messages.iter().try_for_each(|text| pipes.input.write_all((text + "\n").as_bytes()))
        });
        Ok(Self {
            server,
            to_server,
            news,
            timeout: args.timeout,
            requests: 0,
            has_list_changed: false,
            has_output_ended: false,
            exit: None,
        })
    }

    fn catalog(&mut self) -> Result<Listing, String> {
        let mut error = self.shake_hands(HANDSHAKE_REVISION)?;
        if let Some(revision) = error.as_deref().and_then(supported_handshake) {
            error = self.shake_hands(&revision)?;
        }
        let Some(error) = error else { return self.list(None) };
        // The server may know only the stateless revision, where each request says who asks.
        let meta =
            introduction("io.modelcontextprotocol/", STATELESS_REVISION, "clientCapabilities");
        self.list(Some(&meta)).map_err(|cause| {
            let said = Object::parse(&error).and_then(|error| error.string("message"));
            format!("{cause} (to `initialize` it said: {})", escaped(&said.unwrap_or_default()))
        })
    }

    /// Returns the server's error if it declines.
    fn shake_hands(&mut self, revision: &str) -> Result<Option<String>, String> {
        let response = self.request("initialize", &introduction("", revision, "capabilities"))?;
        let error = Object::parse(&response).and_then(|response| response.given("error"));
        if error.is_none() {
            _ = self.to_server.send(message::notification("notifications/initialized", "{}"));
        }
        Ok(error.map(String::from))
    }

    fn list(&mut self, meta: Option<&str>) -> Result<Listing, String> {
        let mut listing = Listing::default();
        for _ in 0..MOST_READS {
            (listing, self.has_list_changed) = (Listing::new(meta), false);
            let mut has_more = true;
            while has_more {
                let response = self.request(message::LIST, &listing.params())?;
                let response = Object::parse(&response).unwrap_or_default();
                has_more = listing.add(&response).map_err(|error| error.cause)?;
            }
            if !self.has_list_changed {
                break;
            }
        }
        Ok(listing)
    }

    /// Sends a request, and returns the text of its response.
    fn request(&mut self, method: &str, params: &str) -> Result<String, String> {
        self.requests += 1;
        let id = self.requests.to_string();
        _ = self.to_server.send(message::request(&id, method, params));
        let is_answer = |message: &Object<'_>| {
            message::is_response(message)
                && message.get("id").map(json::canonical) == Some(id.clone())
        };
        let deadline = Instant::now() + self.timeout;
        loop {
            let line = match self.next(deadline) {
                Some(News::Line(Line::Whole(line))) => line,
                Some(News::Line(Line::TooLong { limit, .. })) => {
                    return Err(format!("it wrote a line of over {limit} bytes"));
                }
                Some(News::Process(Ending::Interrupted)) => return Err("interrupted".into()),
                Some(_) if !(self.has_output_ended && self.exit.is_some()) => continue,
                _ => {
                    return Err(match &self.exit {
                        Some(how) => format!("it {how} before it answered {method}"),
                        None => {
                            format!("no answer to {method} in {:?}; see --timeout", self.timeout)
                        }
                    });
                }
            };
            let text = message::lossy_content(&line);
            match Object::parse(&text) {
                Some(message) if is_answer(&message) => return Ok(text.into()),
                Some(message) => self.serve(&message),
                None if is_answer(&Outline::of(&line).members()) => {
                    return Err(format!("its answer to {method} is not valid JSON"));
                }
                None => {}
            }
        }
    }

    /// Deals with a request or a notification of the server's.
    fn serve(&mut self, message: &Object<'_>) {
        let Some(method) = message.string("method") else { return };
        self.has_list_changed |= method == message::LIST_CHANGED;
        let Some(id) = message::id(message) else { return };
        _ = self.to_server.send(match &*method {
            "ping" => message::success(id, "{}"),
            "roots/list" => message::success(id, r#"{"roots":[]}"#),
            _ => {
                let why = "This client only lists tools.";
                message::failure(id, &message::error(message::METHOD_NOT_FOUND, why))
            }
        });
    }

    fn next(&mut self, deadline: Instant) -> Option<News> {
        let news = self.news.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()?;
        match &news {
            News::OutputEnded => self.has_output_ended = true,
            News::Process(Ending::Exited(status)) => {
                self.exit = Some(process::describe(*status));
                // A process that it has left behind may hold its output open.
                self.server.terminate();
            }
            _ => {}
        }
        Some(news)
    }

    /// Closes the server's input and then asks it to exit, with some time for each. Then kills it.
    fn close(mut self) {
        // Dropping the sender ends the writing thread, which closes the pipe.
        self.to_server = mpsc::channel().0;
        for _ in 0..2 {
            let deadline = Instant::now() + GRACE / 2;
            while self.exit.is_none() && self.next(deadline).is_some() {}
            self.server.terminate();
        }
    }
}
