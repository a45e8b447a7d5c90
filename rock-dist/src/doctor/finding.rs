//! One result of the doctor, with its remedy.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Area {
    Gpus,
    Access,
    Installs,
    Overrides,
    Gfx803,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Ok,
    NotChecked,
    Warning,
    Failed,
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Finding {
    pub(super) area: Area,
    pub(super) verdict: Verdict,
    pub(super) message: String,
    pub(super) remedy: Option<String>,
}

impl Area {
    pub(super) fn fine(self, message: impl Into<String>) -> Finding {
        Finding { area: self, verdict: Verdict::Ok, message: message.into(), remedy: None }
    }

    /// Whatever is not fine has a remedy.
    pub(super) fn problem(
        self,
        verdict: Verdict,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Finding {
        Finding { area: self, verdict, message: message.into(), remedy: Some(remedy.into()) }
    }
}
