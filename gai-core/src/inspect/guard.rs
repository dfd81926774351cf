//! Keeping other web sites out. Any page in the user's browser can send requests to loopback.

use super::refusal::Refusal;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard(State(port): State<u16>, request: Request, next: Next) -> Response {
    let mut response = match admit(&request, port) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn admit(request: &Request, port: u16) -> Result<(), Refusal> {
    let all =
        |name| request.headers().get_all(name).iter().map(|value| value.to_str().unwrap_or(""));
    // A site whose name has been pointed at 127.0.0.1 still sends that name.
    let host = match all("host").collect::<Vec<_>>()[..] {
        [host] if is_ours(host, port) => host,
        _ => {
            return Err(Refusal::forbidden(
                "The Host must be 127.0.0.1 or localhost, with this port.",
            ));
        }
    };
    let is_own = |origin: &str| {
        origin.strip_prefix("http://").is_some_and(|of| of.eq_ignore_ascii_case(host))
    };
    // An image or a script from another site comes without an Origin, but says where it is from.
    let is_embedded = request.uri().path() != "/"
        && all("sec-fetch-site").any(|site| !matches!(site, "same-origin" | "none"));
    if is_embedded || !all("origin").all(is_own) {
        return Err(Refusal::forbidden("Only the inspector's own page may ask this."));
    }
    Ok(())
}

fn is_ours(host: &str, port: u16) -> bool {
    let (name, given) = host.rsplit_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && given == port.to_string()
}
