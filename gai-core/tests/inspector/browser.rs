//! Headless Chromium, driven through chromedriver.

use crate::http::Client;
use crate::until;
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
];

pub struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    /// `None` if Chromium is missing, unless `GAI_REQUIRE_CHROMIUM=1` makes that a failure.
    pub fn open(address: &str) -> Option<Self> {
        let (Some(chromium), Some(driver)) = (on_path("chromium"), on_path("chromedriver")) else {
            let is_required =
                std::env::var_os("GAI_REQUIRE_CHROMIUM").is_some_and(|set| set == "1");
            assert!(!is_required, "chromium and chromedriver must be on PATH");
            // Not through `eprintln`, which the test harness would swallow.
            let _ = std::io::Write::write_all(
                &mut std::io::stderr(),
                b"skipped: no chromium or chromedriver on PATH\n",
            );
            return None;
        };
        let mut driver =
            Command::new(driver).arg("--port=0").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(driver.stdout.as_mut().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| {
            line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
        });
        let mut browser = Self { client: Client(port.unwrap()), driver, session: String::new() };

        let flags: Vec<_> = FLAGS.into_iter().chain(is_root().then_some("--no-sandbox")).collect();
        let wanted = json!({
            "goog:chromeOptions": { "binary": chromium, "args": flags },
            "goog:loggingPrefs": { "browser": "SEVERE" },
        });
        let session =
            browser.client.post("/session", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session =
            format!("/session/{}", session.json()["value"]["sessionId"].as_str().unwrap());
        browser.command("url", json!({ "url": address })).unwrap();
        Some(browser)
    }

    pub fn run(&self, script: &str, arguments: Json) -> Json {
        self.command("execute/sync", json!({ "script": script, "args": arguments })).unwrap()
    }

    /// Waits until an element that matches has `text` in it.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        let script = "return [...document.querySelectorAll(arguments[0])].some(e => e.textContent.includes(arguments[1]))";
        until(&format!("{text:?} in {selector}"), || {
            (self.run(script, json!([selector, text])) == true).then_some(())
        });
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act_on(selector, "click", json!({}));
    }

    /// Types over what a field holds. A newline is Enter.
    #[track_caller]
    pub fn type_into(&self, selector: &str, text: &str) {
        self.act_on(selector, "clear", json!({}));
        self.act_on(selector, "value", json!({ "text": text }));
    }

    /// Turns the wheel over the middle of an element.
    pub fn scroll(&self, selector: &str, pixels: i32) {
        let origin = self.find(selector).unwrap();
        let scroll = json!({ "type": "scroll", "origin": origin, "x": 0, "y": 0, "deltaX": 0, "deltaY": pixels });
        self.command(
            "actions",
            json!({ "actions": [{ "type": "wheel", "id": "wheel", "actions": [scroll] }] }),
        )
        .unwrap();
    }

    /// Uncaught errors and breaches of the page's policy. Refused requests do not count.
    #[track_caller]
    pub fn assert_no_errors(&self) {
        let log = self.command("se/log", json!({ "type": "browser" })).unwrap();
        let errors: Vec<_> =
            log.as_array().unwrap().iter().filter(|entry| entry["source"] != "network").collect();
        assert!(errors.is_empty(), "{errors:?}");
    }

    #[track_caller]
    fn act_on(&self, selector: &str, action: &str, body: Json) {
        until(&format!("{action} on {selector}"), || {
            let element = self.find(selector).ok()?;
            let id = element.as_object()?.values().next()?.as_str()?;
            self.command(&format!("element/{id}/{action}"), body.clone()).ok()
        });
    }

    fn find(&self, selector: &str) -> Result<Json, String> {
        self.command("element", json!({ "using": "css selector", "value": selector }))
    }

    fn command(&self, name: &str, body: Json) -> Result<Json, String> {
        let reply = self.client.post(&format!("{}/{name}", self.session), body);
        if reply.status == 200 { Ok(reply.json()["value"].take()) } else { Err(reply.body) }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes Chromium too, which killing the driver would leave running.
        self.client.get("/shutdown");
        let _ = self.driver.wait();
    }
}

fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}

/// Chromium does not start as root with its sandbox on.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0")
}
