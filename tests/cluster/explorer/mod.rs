//! The HTTP API, the page in a browser, and the other commands that read a database for people.

mod advice;
mod api;
mod page;
mod preparation;
mod searches;
mod wthor;

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use super::{Process, Site, eventually};

/// A process that serves HTTP.
struct Server {
    process: Process,
    address: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.head.contains("content-type: application/json"), "{}", self.head);
        serde_json::from_str(&self.body).unwrap()
    }

    fn assert_error(&self, status: u16, words: &str) {
        assert!(self.json(status)["error"].as_str().unwrap().contains(words), "{}", self.body);
    }
}

impl Server {
    fn start(site: &Site, command: &str) -> Self {
        let process = site.start(&format!("{command} --http 127.0.0.1:0"));
        let address = eventually("the explorer", || {
            let messages = process.messages();
            assert!(!messages.contains("error:"), "{messages}");
            Some(messages.split_once("explorer is at http://")?.1.split_once("/\n")?.0.to_owned())
        });
        Self { process, address }
    }

    /// An explorer of a database in which the start of 4x4 is proven.
    fn of_4x4(site: &Site, flags: &str) -> Self {
        site.record("solve start --size 4 --line --db outflank.db");
        Self::start(site, format!("explore {flags}").trim_end())
    }

    /// Sends `request`, which is a method and a path. Each of `headers` has its line end.
    fn send(&self, request: &str, headers: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let host = if headers.contains("Host:") { "" } else { "Host: localhost\r\n" };
        let head = format!("{host}{headers}Connection: close\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), "", "")
    }

    fn post(&self, path: &str, body: Value) -> Reply {
        self.send(&format!("POST {path}"), "Content-Type: application/json\r\n", &body.to_string())
    }
}
