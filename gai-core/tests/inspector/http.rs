//! An HTTP client that sends exactly what it is told to, as the tests of the guard need.

use serde_json::Value as Json;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Json {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, status: u16, why: &str) {
        assert!(self.status == status && self.body.contains(why), "{self:?}");
    }
}

/// For a port on the loopback address.
#[derive(Clone, Copy)]
pub struct Client(pub u16);

impl Client {
    pub fn get(self, path: &str) -> Reply {
        self.send("GET", path, &[&self.host()], "")
    }

    pub fn post(self, path: &str, body: Json) -> Reply {
        self.send(
            "POST",
            path,
            &[&self.host(), "Content-Type: application/json"],
            &body.to_string(),
        )
    }

    pub fn host(self) -> String {
        format!("Host: 127.0.0.1:{}", self.0)
    }

    pub fn connect(self) -> TcpStream {
        TcpStream::connect(("127.0.0.1", self.0)).unwrap()
    }

    pub fn send(self, method: &str, path: &str, headers: &[&str], body: &str) -> Reply {
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let (mut stream, length) = (self.connect(), body.len());
        let request =
            format!("{method} {path} HTTP/1.1\r\n{headers}Content-Length: {length}\r\n\r\n{body}");
        // A server may refuse a body before it has all been sent.
        let _ = stream.write_all(request.as_bytes());
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let head = head.to_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length:"));
        let mut body = String::new();
        reader.take(length.unwrap().trim().parse().unwrap()).read_to_string(&mut body).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }
}
