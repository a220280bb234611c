//! Choosing a model: from a table, from the environment, or from a local Ollama.

use serde_json::json;

use super::mock::{Mock, response};
use crate::model::{Effort, Provider, Settings, ollama};

fn parsed(table: &str) -> Result<Settings, String> {
    toml::from_str(table).map_err(|error| error.message().to_owned())
}

#[test]
fn a_key_alone_chooses_the_same_model_as_its_providers_name() {
    let settings = Settings::first_with_key(|name| name != "ANTHROPIC_API_KEY").unwrap();
    assert_eq!(settings.key_variable(), Some("OPENAI_API_KEY"));
    assert_eq!(parsed("provider = 'openai'"), Ok(settings));
    assert_eq!(Settings::first_with_key(|_| false), None);
}

#[test]
fn a_bad_table_says_what_to_change() {
    let cases = [
        ("provider = 'ollama'", "needs name"),
        ("provider = 'openai-compatible'\nname = 'small'", "needs base_url"),
        ("provider = 'openai'\nbase_url = 'localhost:8080'", "http or https"),
        ("provider = 'openai'\nbase_url = 'https://me:secret@host/v1'", "no login"),
        ("provider = 'openai'\nbase_url = 'https://host/v1?key=secret'", "no login"),
        ("provider = 'openai'\ncontext_tokens = 0", "nonzero"),
        ("provider = 'openai'\nmodel = 'small'", "unknown field `model`"),
    ];
    for (table, expected) in cases {
        let error = parsed(table).unwrap_err();
        assert!(error.contains(expected) && !error.contains("secret"), "{error}");
    }
}

#[test]
fn a_pasted_key_is_refused_without_being_repeated() {
    let naming = |variable: &str| parsed(&format!("provider = 'openai'\napi_key_env = '{variable}'"));
    for key in ["sk-ant-api03-abc", "AIzaSyD_x8Qp_Lm2", "gsk_0123456789abcdef0123456789abcdef"] {
        let error = naming(key).unwrap_err();
        assert!(error.contains("name of an environment variable") && !error.contains(key), "{error}");
    }
    assert_eq!(naming("TEAM_2_KEY").unwrap().key_variable(), Some("TEAM_2_KEY"));
}

#[test]
fn an_effort_is_read_as_it_is_written() {
    for effort in Effort::ALL {
        assert_eq!(effort.to_string().to_uppercase().parse(), Ok(effort));
    }
    assert!("hard".parse::<Effort>().is_err());
}

#[test]
fn ollamas_host_may_be_written_short() {
    for host in ["127.0.0.1", "0.0.0.0", ":11434", "0.0.0.0:11434", "http://127.0.0.1:11434/"] {
        assert_eq!(ollama::address(host).as_deref(), Some("http://127.0.0.1:11434"), "{host}");
    }
}

#[tokio::test]
async fn ollama_offers_its_first_model_that_calls_tools() {
    let bodies = [
        json!({ "models": [{ "name": "embedder" }, { "name": "coder:7b" }] }),
        json!({ "capabilities": ["embedding"] }),
        json!({ "capabilities": ["completion", "tools"] }),
    ];
    let mock = Mock::playing(bodies.map(|body| response(200, "content-type: application/json", body))).await;
    let expected = Settings::new(Provider::Ollama, "coder:7b", &format!("{}/v1", mock.address));
    assert_eq!(ollama::look(&mock.address).await, Some(expected));
}
