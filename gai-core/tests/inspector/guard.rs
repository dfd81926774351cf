//! Who may ask, and what becomes of bad requests.

use crate::game::*;
use serde_json::json;

const JSON: &str = "Content-Type: application/json";
const PAUSE: &str = r#"{"action":"pause"}"#;

#[test]
fn only_loopback_names_with_the_right_port_are_hosts() {
    let (_ai, inspector, client) = in_background(guardhouse().0);
    let port = client.0;
    assert_eq!(inspector.address(), format!("http://127.0.0.1:{port}/"));
    for path in ["/", "/main.js", "/api/status"] {
        let ask = |host: &str| client.send("GET", path, &[&format!("Host: {host}")], "").status;
        assert_eq!(
            [ask(&format!("127.0.0.1:{port}")), ask(&format!("localhost:{port}"))],
            [200, 200]
        );
        for foreign in [
            format!("other.example:{port}"),
            format!("localhost.other.example:{port}"),
            format!("127.0.0.1:{}", port - 1),
            "127.0.0.1".into(),
        ] {
            assert_eq!(ask(&foreign), 403, "{foreign}");
        }
        assert_eq!(client.send("GET", path, &[], "").status, 403);
        assert_eq!(
            client.send("GET", path, &[&client.host(), "Host: other.example"], "").status,
            403
        );
    }
}

#[test]
fn other_sites_can_neither_read_nor_write() {
    let (ai, _inspector, client) = in_background(guardhouse().0);
    let host = client.host();
    let next_door = format!("Origin: http://127.0.0.1:{}", client.0 - 1);
    for foreign in
        ["Origin: http://other.example", "Origin: null", &next_door, "Sec-Fetch-Site: cross-site"]
    {
        assert_eq!(
            client.send("GET", "/api/status", &[&host, foreign], "").status,
            403,
            "{foreign}"
        );
        assert_eq!(client.send("POST", "/api/control", &[&host, foreign, JSON], PAUSE).status, 403);
    }
    assert_eq!(
        client.send("POST", "/api/control", &[&host, "Content-Type: text/plain"], PAUSE).status,
        415
    );
    assert_eq!(client.get("/api/control?action=pause").status, 405);
    assert!(!ai.is_paused());

    let own = format!("Origin: http://127.0.0.1:{}", client.0);
    assert_eq!(client.send("POST", "/api/control", &[&host, &own, JSON], PAUSE).status, 200);
    assert!(ai.is_paused());
    let head = client.get("/").head;
    assert!(
        head.contains("default-src 'none'") && head.contains("frame-ancestors 'none'"),
        "{head}"
    );
}

#[test]
fn bad_requests_are_refused_with_a_reason() {
    let (engine, Cast { lookout, .. }) = guardhouse();
    let (ai, _inspector, client) = in_background(engine);
    client.edit("set", lookout, "helth", "1").assert_refused(400, "did you mean `health`?");
    client.edit("set", lookout, "health", "-1").assert_refused(400, "`health` holds u32");
    client.edit("set", lookout, "health", "{").assert_refused(400, "not JSON");
    client.edit("set", lookout, "health", &"[".repeat(10_000)).assert_refused(400, "not JSON");
    client.edit("set", lookout, "shoot", "true").assert_refused(400, "cannot be set");
    client.edit("pin", lookout, "health", "1").assert_refused(400, "has no pin");
    client.edit("pin", lookout, "shoot", "1").assert_refused(400, "`shoot` holds bool");
    client.edit("global", lookout, "sigth", "1").assert_refused(400, "did you mean `sight`?");
    client.edit("set", lookout, "health", &"1".repeat(270_000)).assert_refused(413, "limit");
    client.post("/api/control", json!({ "action": "explode" })).assert_refused(422, "explode");
    client.search("helth<3").assert_refused(400, "did you mean `health`?");
    client.search("a b c d e f g h i").assert_refused(400, "at most 8");
    for path in ["cell?cell=x", "cell", "cells?page=-1", "why?cell=900:0v1&name=x", "map?left=x"] {
        assert_eq!(client.get(&format!("/api/{path}")).status, 400, "{path}");
    }
    assert_eq!(client.get("/api/cell?cell=900:0v1").json(), json!(null));
    assert_eq!(client.get("/api/timeline?cell=900:0v1").json()["rows"], json!([]));
    assert_eq!(client.get("/api/map?left=NaN&right=inf").json()["inView"], 0);
    assert_eq!(client.get("/../Cargo.toml").status, 404);
    assert_eq!(ai.take_faults(), Ok(()));
    assert_eq!(ai.stop().get(lookout, HEALTH), Some(100));
}
