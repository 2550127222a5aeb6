//! A scripted HTTP server on loopback, in place of a model or a chat service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    /// A string, if it is not JSON.
    pub body: Value,
}

/// Answers one request with each reply in turn. A status of 0 never answers.
pub fn stand_in(replies: Vec<(u16, Value)>) -> (String, Receiver<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (seen, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut unanswered = Vec::new();
        for (status, reply) in replies {
            let (mut stream, _) = listener.accept().unwrap();
            seen.send(read_request(&stream)).ok();
            let body = reply.to_string();
            let head = format!(
                "content-type: application/json\r\nconnection: close\r\ncontent-length: {}",
                body.len()
            );
            match status {
                0 => unanswered.push(stream),
                _ => write!(stream, "HTTP/1.1 {status} Scripted\r\n{head}\r\n\r\n{body}").unwrap(),
            }
        }
    });
    (url, requests)
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let head = lines.join("\n").to_lowercase();
    let length =
        head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    let body = std::io::read_to_string(reader.take(length)).unwrap();
    Request { body: serde_json::from_str(&body).unwrap_or(body.into()), head }
}
