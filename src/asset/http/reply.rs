//! What a server's answer to a range request means.

use std::io;
use std::ops::Range;
use std::time::Duration;

/// From a server that ignores ranges, a file up to this size is taken whole.
pub(super) const MOST_WHOLE_BYTES: u64 = 256 << 20;
const LONGEST_ASKED_PAUSE: Duration = Duration::from_secs(20);

/// The status, and the headers that matter. From another origin, only the last two show unless the server exposes more.
#[derive(Clone, Default)]
pub(super) struct Reply {
    pub status: u16,
    pub content_range: Option<String>,
    pub content_encoding: Option<String>,
    pub retry_after: Option<String>,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    pub content_length: Option<String>,
}

/// What its body holds.
#[derive(Debug, PartialEq)]
pub(super) enum Body {
    /// The range that was asked for, or the start of that. The file's length is told if it is known.
    Part { file_length: Option<u64> },
    /// The file from its first byte.
    Whole,
    /// Nothing, since the file ends before the range.
    Beyond,
}

/// Why a request has failed.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Failure {
    /// It may work later, but is not to be tried within this time.
    Passing(String, Duration),
    Lasting(io::ErrorKind, String),
}

impl Failure {
    pub fn passing(cause: &str) -> Self {
        Self::Passing(cause.to_owned(), Duration::ZERO)
    }

    pub fn ignored_ranges() -> Self {
        let megabytes = MOST_WHOLE_BYTES >> 20;
        let cause = format!("the server ignores range requests, and a file of over {megabytes} MiB needs them");
        Self::Lasting(io::ErrorKind::Unsupported, cause)
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Passing(cause, _) => Self::other(cause),
            Failure::Lasting(kind, cause) => Self::new(kind, cause),
        }
    }
}

impl Reply {
    pub fn body(&self, asked: &Range<u64>) -> Result<Body, Failure> {
        let status = self.status;
        let lasting = |kind, cause: &str| Err(Failure::Lasting(kind, format!("{cause} (HTTP {status})")));
        match status {
            206 if self.content_encoding.as_ref().is_some_and(|coding| coding != "identity") => {
                lasting(io::ErrorKind::Unsupported, "the server compresses it, so its ranges are not the file's")
            }
            206 => match self.content_range.as_deref().map(parse_content_range) {
                None => Ok(Body::Part { file_length: None }),
                Some(Some((start, file_length))) if start == asked.start => Ok(Body::Part { file_length }),
                Some(_) => lasting(io::ErrorKind::InvalidData, "the server sent another range than it was asked for"),
            },
            200 => match self.length() {
                Some(length) if length > MOST_WHOLE_BYTES && (asked.start == 0 || asked.end > MOST_WHOLE_BYTES) => {
                    Err(Failure::ignored_ranges())
                }
                _ => Ok(Body::Whole),
            },
            416 => Ok(Body::Beyond),
            404 | 410 => lasting(io::ErrorKind::NotFound, "the server has no such file"),
            401 | 403 => lasting(io::ErrorKind::PermissionDenied, "the server does not allow it to be read"),
            408 | 425 | 429 | 500.. => {
                // The header may be a date too, and then the usual pauses serve.
                let seconds = self.retry_after.as_ref().and_then(|seconds| seconds.parse().ok()).unwrap_or(0);
                let cause = format!("the server is busy or failing (HTTP {status})");
                Err(Failure::Passing(cause, Duration::from_secs(seconds).min(LONGEST_ASKED_PAUSE)))
            }
            _ => lasting(io::ErrorKind::Other, "the server refused the request"),
        }
    }

    /// Of its body, as it is sent.
    pub fn length(&self) -> Option<u64> {
        self.content_length.as_ref()?.parse().ok()
    }

    /// It differs between two versions of a file, as far as the server tells. It may also differ between copies of one.
    pub fn validator(&self) -> [Option<String>; 2] {
        [self.etag.clone(), self.last_modified.clone()]
    }
}

/// The first byte's place and the file's length, from `bytes 0-99/1234` or `bytes 0-99/*`.
fn parse_content_range(value: &str) -> Option<(u64, Option<u64>)> {
    let (unit, rest) = value.split_once(' ')?;
    let ((start, _), length) =
        rest.split_once('/').and_then(|(range, length)| Some((range.split_once('-')?, length)))?;
    let length = if length == "*" { None } else { Some(length.parse().ok()?) };
    unit.eq_ignore_ascii_case("bytes").then_some((start.parse().ok()?, length))
}

#[test]
fn each_kind_of_answer_is_told_apart() {
    let text = |value: &str| Some(value.to_owned());
    let of = |status: u16| Reply { status, ..Reply::default() };
    let part = |range: &str| Reply { content_range: text(range), ..of(206) }.body(&(10..20));
    assert_eq!(part("bytes 10-19/5000000000"), Ok(Body::Part { file_length: Some(5_000_000_000) }));
    assert_eq!(part("bytes 10-14/*"), Ok(Body::Part { file_length: None }));
    assert_eq!(of(206).body(&(10..20)), Ok(Body::Part { file_length: None }));
    assert_eq!([200, 416].map(|status| of(status).body(&(10..20))), [Ok(Body::Whole), Ok(Body::Beyond)]);

    let huge = Reply { content_length: text("300000000"), ..of(200) };
    assert_eq!([0..9, 9..99].map(|asked| huge.body(&asked)), [Err(Failure::ignored_ranges()), Ok(Body::Whole)]);
    let compressed = Reply { content_encoding: text("gzip"), ..of(206) }.body(&(10..20));
    for refused in [part("bytes 0-19/99"), part("pages 10-19/99"), part("bytes"), compressed, of(404).body(&(0..1))] {
        assert!(matches!(refused, Err(Failure::Lasting(..))), "{refused:?}");
    }
    let busy = Reply { retry_after: text("3"), ..of(503) };
    assert!(matches!(busy.body(&(0..1)), Err(Failure::Passing(_, pause)) if pause.as_secs() == 3));
    assert_eq!(io::Error::from(Failure::passing("cut")).to_string(), "cut");
    assert!(
        Reply { etag: text("a"), ..of(206) }.validator() != Reply { last_modified: text("a"), ..of(206) }.validator()
    );
}
