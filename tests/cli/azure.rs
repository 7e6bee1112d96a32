//! `requirements.yaml` against a server that keeps Azure OpenAI's documented rules.

use crate::examples::analyst;
use crate::support::*;

const KEY: &str = "azure-0123456789";

fn is_strict(schema: &Value) -> bool {
    let Some(properties) = schema["properties"].as_object() else { return true };
    let is_required = |name: &String| schema["required"].as_array().unwrap().contains(&json!(name));
    schema["additionalProperties"] == false
        && properties.iter().all(|(name, inner)| is_required(name) && is_strict(inner))
}

fn azure(request: &Request) -> Response {
    let (body, format) = (&request.body, &request.body["response_format"]["json_schema"]);
    let is_found = match &*request.path {
        "/openai/v1/chat/completions" => body["model"] == "my-gpt",
        path => path == "/openai/deployments/my-gpt/chat/completions?api-version=2024-10-21",
    };
    if request.headers.get("api-key").is_none_or(|key| key != KEY) {
        error(401, "Access denied due to invalid subscription key")
    } else if !is_found {
        error(404, "DeploymentNotFound")
    } else if body.get("max_tokens").is_some() {
        error(400, "Unsupported parameter: 'max_tokens'")
    } else if !format.is_null() && (format["strict"] != true || !is_strict(&format["schema"])) {
        error(400, "Invalid schema for response_format")
    } else {
        analyst(request)
    }
}

#[test]
fn both_address_forms_work_with_no_request_refused() {
    for version in ["", "2024-10-21"] {
        let test = Test::workflow("requirements.yaml").model(azure);
        let settings = format!(
            "AZURE_OPENAI_ENDPOINT={}\nAZURE_OPENAI_CHAT_DEPLOYMENT_NAME=my-gpt\nAZURE_OPENAI_API_KEY={KEY}\nAZURE_OPENAI_API_VERSION={version}\n",
            test.server.url("/")
        );
        let ran = test
            .file(".env", settings)
            .run_with(&["--reply", "Shops", "--reply", ""])
            .exit(0)
            .requests(10)
            .stdout_has("# Requirements");
        assert!(ran.chats.iter().all(|request| request.body["max_completion_tokens"] == 4000
            && request.path.contains("deployments") != version.is_empty()));
    }
}

#[test]
fn the_azure_key_goes_to_no_other_server() {
    let test = Test::workflow("requirements.yaml").env("AZURE_OPENAI_API_KEY", KEY).model(analyst);
    let ran = test.run_with(&["--reply", "Shops", "--reply", ""]).exit(0);
    assert!(!format!("{:?}", ran.chats[0].headers).contains(KEY));
}
