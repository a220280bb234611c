//! The models that a server offers, and which of them a conversation talks to.

use std::num::{NonZeroU32, NonZeroU64};

use countersign_store::Refusal;
use countersign_store::session::Mode;
use countersign_store::text::list;
use serde::{Deserialize, Serialize};

use super::{Config, Settings};
use crate::model::{self, Model};

/// The word that undoes a session's choice.
pub const DEFAULT: &str = "default";

/// The `[agent]` table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agent {
    pub plan_model: Option<String>,
    pub build_model: Option<String>,
    pub turn_requests: Option<NonZeroU32>,
    pub session_tokens: Option<NonZeroU64>,
}

/// Each with the name that people choose it by. The first is the default.
pub(super) fn offered(config: &Config) -> Result<Vec<(String, model::Settings)>, Refusal> {
    let usual =
        config.model.clone().or_else(|| config.models.is_empty().then(model::Settings::from_environment)?);
    let usual = usual.map(|model| (model.name.clone(), model));
    let models: Vec<_> = usual.into_iter().chain(config.models.clone()).collect();
    let called = |wanted: &str| models.iter().filter(|(name, _)| name.eq_ignore_ascii_case(wanted)).count();
    if let Some(name) =
        config.models.keys().find(|name| called(name) > 1 || name.eq_ignore_ascii_case(DEFAULT))
    {
        return Err(Refusal::failed(format!("[models.{name}] has a name that is taken; choose another")));
    }
    match config.agent.plan_model.iter().chain(&config.agent.build_model).find(|name| called(name) == 0) {
        Some(name) => Err(Refusal::failed(format!("[agent] names the model {name}; add [models.{name}]"))),
        None => Ok(models),
    }
}

impl Settings {
    /// The model of that name, or else the one for that mode. A name never falls back to another model,
    /// which could be another company's.
    pub fn model_for(&self, name: Option<&str>, mode: Mode) -> Result<&(String, Model), Refusal> {
        let for_mode = match mode {
            Mode::Plan => &self.config.agent.plan_model,
            Mode::Build => &self.config.agent.build_model,
        };
        let default = self.models.first().ok_or_else(Refusal::no_model)?;
        let Some(wanted) = name.or(for_mode.as_deref()) else { return Ok(default) };
        self.models.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
            let names = list(self.models.iter().map(|(name, _)| name));
            Refusal::failed(format!("there is no model {wanted}; this server offers {names}"))
        })
    }
}
