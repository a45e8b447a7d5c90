//! How long a download waits when the server tells it to: HTTP 429, or `Retry-After`.

use std::time::{Duration, SystemTime};

/// The most that one download waits in all, without a new byte.
pub const TIME_LIMIT: Duration = Duration::from_secs(300);
/// The most waits in a row, without a new byte.
pub const COUNT_LIMIT: u32 = 8;
/// No wait is shorter. After a 429 that names no time, this doubles with each wait: 64 s in all.
const SHORTEST: Duration = Duration::from_millis(250);

/// A server's request that the client come back later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delay(Option<Duration>);

impl Delay {
    /// What a response asks for, given its status and a way to look its headers up.
    pub fn asked<'a>(status: u16, header: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        let date = |text: &str| httpdate::parse_http_date(text.trim()).ok();
        let time = header("retry-after").map(str::trim).and_then(|value| {
            if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
                return Some(Duration::from_secs(value.parse().unwrap_or(u64::MAX)));
            }
            // The server's own clock, because this machine's may be wrong.
            let now = header("date").and_then(date).unwrap_or_else(SystemTime::now);
            Some(date(value)?.duration_since(now).unwrap_or_default())
        });
        let is_asked = status == 429 || (time.is_some() && matches!(status, 408 | 500..=599));
        is_asked.then_some(Self(time))
    }
}

/// The waits of one download since its last new byte.
#[derive(Debug, Default)]
pub struct Waits {
    count: u32,
    total: Duration,
}

impl Waits {
    /// The time to sleep, or why to give up.
    pub fn grant(&mut self, Delay(asked): Delay) -> Result<Duration, String> {
        let time = asked.unwrap_or(SHORTEST * (1 << self.count)).max(SHORTEST);
        if time > TIME_LIMIT - self.total {
            let (seconds, limit) = (time.as_secs(), TIME_LIMIT.as_secs());
            return Err(format!("try again in {seconds} s; rock waits for {limit} s at most"));
        }
        if self.count == COUNT_LIMIT {
            return Err(format!("the server is still busy after {COUNT_LIMIT} waits"));
        }
        self.count += 1;
        self.total += time;
        Ok(time)
    }
}

/// What to tell the user before sleeping.
pub fn notice(why: &str, time: Duration) -> String {
    format!("{why}; waiting {} s, as the server asks", time.as_secs_f64().ceil())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn asked(status: u16, after: Option<&str>, now: Option<&str>) -> Option<Delay> {
        Delay::asked(status, |name| if name == "date" { now } else { after })
    }

    /// The seconds of each wait that is granted, and then the refusal.
    fn granted(delay: Delay) -> (Vec<f64>, String) {
        let (mut waits, mut times) = (Waits::default(), Vec::new());
        loop {
            match waits.grant(delay) {
                Ok(time) => times.push(time.as_secs_f64()),
                Err(why) => return (times, why),
            }
        }
    }

    #[test]
    fn seconds_and_each_form_of_date_are_read() {
        let now = Some("Sun, 06 Nov 1994 08:49:07 GMT");
        for (after, seconds) in [
            (" 30 ", 30),
            ("Sun, 06 Nov 1994 08:49:37 GMT", 30),
            ("Sunday, 06-Nov-94 08:49:37 GMT", 30),
            ("Sun Nov  6 08:49:37 1994", 30),
            ("Sun, 06 Nov 1994 08:00:00 GMT", 0),
            ("99999999999999999999999", u64::MAX),
        ] {
            let delay = Some(Delay(Some(Duration::from_secs(seconds))));
            assert_eq!(asked(503, Some(after), now), delay, "{after}");
        }
        let later = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        let time = asked(429, Some(&later), None).unwrap().0.unwrap();
        assert!((3000..=3600).contains(&time.as_secs()), "{time:?}");
    }

    #[test]
    fn only_429_asks_for_a_wait_without_a_time() {
        for after in [None, Some(""), Some("-1"), Some("soon")] {
            assert_eq!(asked(429, after, None), Some(Delay(None)));
            assert_eq!(asked(503, after, None), None);
        }
        assert_eq!(asked(404, Some("1"), None), None);
    }

    #[test]
    fn waits_end_at_either_limit() {
        let (times, why) = granted(Delay(Some(Duration::from_secs(120))));
        assert_eq!(times, [120.0; 2]);
        assert_eq!(why, "try again in 120 s; rock waits for 300 s at most");
        let (times, why) = granted(Delay(None));
        assert_eq!(times, [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0]);
        assert_eq!(why, "the server is still busy after 8 waits");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_header_makes_a_download_wait_past_the_limit(
            after in "[0-9]{0,25}|.{0,40}|Sun, 06 Nov [0-9]{4} [0-9:]{8} GMT",
        ) {
            let (times, _) = granted(asked(429, Some(&after), None).unwrap());
            prop_assert!(times.iter().sum::<f64>() <= 300.0 && times.len() <= 8);
        }
    }
}
