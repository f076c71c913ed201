//! One request, through the browser's `fetch`.

use std::ops::Range;
use std::pin::pin;
use std::time::Duration;

use futures_timer::Delay;
use futures_util::future::{Either, select};
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult};
use web_sys::{RequestCache, RequestInit, Response};

use super::reply::{Failure, Reply};

/// A connection that brings nothing for this long is taken for lost.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

#[wasm_bindgen]
extern "C" {
    /// A page's or a worker's.
    fn fetch(url: &str, options: &RequestInit) -> Promise;
}

/// A request whose headers have come. Dropping it gives up the rest.
pub(super) struct Download {
    pub reply: Reply,
    body: Option<ReadableStreamDefaultReader>,
    _request: Request,
}

struct Request(AbortController);

impl Drop for Request {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// `refusal` is the cause to give if it is rejected. A browser tells a script no more than that it was.
async fn outcome_of(promise: Promise, refusal: &str) -> Result<JsValue, Failure> {
    match select(pin!(JsFuture::from(promise)), Delay::new(LONGEST_SILENCE)).await {
        Either::Left((outcome, _)) => outcome.map_err(|_| Failure::passing(refusal)),
        Either::Right(_) => Err(Failure::passing("the server has stopped answering")),
    }
}

impl Download {
    /// The range may not be empty. `refusal` is the cause to give if no answer can be had.
    pub async fn start(url: &str, range: &Range<u64>, refusal: &str) -> Result<Self, Failure> {
        let refused = |_| Failure::passing(refusal);
        let (request, headers) = (Request(AbortController::new().map_err(refused)?), Headers::new().map_err(refused)?);
        // One range, and no `If-Range`: with any other header, another origin would first have to be asked.
        headers.set("Range", &format!("bytes={}-{}", range.start, range.end - 1)).map_err(refused)?;
        let options = RequestInit::new();
        options.set_headers(&headers);
        options.set_signal(Some(&request.0.signal()));
        // Chromium's cache lets one request for a file through at a time, and any cache could mix two versions of it.
        options.set_cache(RequestCache::NoStore);

        let response: Response = outcome_of(fetch(url, &options), refusal).await?.unchecked_into();
        let header = |name: &str| response.headers().get(name).ok().flatten();
        let reply = Reply {
            status: response.status(),
            content_range: header("Content-Range"),
            content_encoding: header("Content-Encoding"),
            retry_after: header("Retry-After"),
            etag: header("ETag"),
            last_modified: header("Last-Modified"),
            content_length: header("Content-Length"),
        };
        Ok(Self { reply, body: response.body().map(|body| body.get_reader().unchecked_into()), _request: request })
    }

    /// Those of the body's bytes that lie `within` it; fewer if it ends before. `count` is told of all that arrive.
    pub async fn read(self, within: Range<u64>, count: impl Fn(u64)) -> Result<Vec<u8>, Failure> {
        let (mut bytes, mut passed) = (Vec::new(), 0);
        let too_large = |_| Failure::Lasting(std::io::ErrorKind::OutOfMemory, "it does not fit in memory".to_owned());
        // A module's memory never shrinks, so a list that doubles would hold twice as much for good.
        let expected = self.reply.length().unwrap_or(0).min(within.end - within.start);
        bytes.try_reserve_exact(usize::try_from(expected).unwrap_or(usize::MAX)).map_err(too_large)?;
        // A body that ends with the range is read to its end, which keeps the connection for the next request.
        while let Some(body) = self.body.as_ref().filter(|_| passed <= within.end) {
            let next: ReadableStreamReadResult =
                outcome_of(body.read(), "the connection was cut").await?.unchecked_into();
            if next.get_done().unwrap_or(true) {
                break;
            }
            let chunk: Uint8Array = next.get_value().unchecked_into();
            let length = u64::from(chunk.length());
            let [start, end] = [within.start, within.end].map(|place| place.saturating_sub(passed).min(length) as u32);
            bytes.extend(chunk.subarray(start, end).to_vec());
            passed += length;
            count(length);
        }
        Ok(bytes)
    }
}
