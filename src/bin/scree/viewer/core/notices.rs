//! Messages that show over the picture.

const MOST_NOTICES: usize = 6;
const NEWS_SECONDS: f64 = 6.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// Goes by itself.
    News,
    Warning,
    Error,
}

pub struct Notice {
    pub weight: Weight,
    pub text: String,
    /// Set when it is first shown.
    ends_at: Option<f64>,
}

#[derive(Default)]
pub struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn add(&mut self, weight: Weight, text: String) {
        if self.0.iter().all(|notice| notice.text != text) {
            self.0.push(Notice { weight, text, ends_at: None });
            self.0.drain(..self.0.len().saturating_sub(MOST_NOTICES));
        }
    }

    pub fn report<T>(&mut self, outcome: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        outcome.map_err(|error| self.add(Weight::Error, format!("{:#}", error.into()))).ok()
    }

    /// Drops old news, and gives the seconds until more will be old.
    pub fn expire(&mut self, time: f64) -> Option<f64> {
        self.0.retain_mut(|own| own.weight != Weight::News || *own.ends_at.get_or_insert(time + NEWS_SECONDS) > time);
        self.0.iter().filter_map(|notice| Some(notice.ends_at? - time)).reduce(f64::min)
    }
}
