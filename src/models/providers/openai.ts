import { type Endpoint, openEndpoint } from "../endpoint.js";
import { type Provider, requiredVariable, variable } from "../provider.js";
import { withResponses } from "./openai-responses.js";
import { openaiEmbeddings, openaiText } from "./openai-wire.js";

const COMPLETION_MODEL = /^(ft:)?(davinci|babbage|gpt-3\.?5-turbo-instruct)/;
/** The rate limit is charged for the whole output limit, so these are not given room that they never use. */
const NEVER_REASONS = /^(ft:)?(chat)?gpt-[34]/;

function openaiProvider(endpointFor: (model: string) => Endpoint): Provider {
  return {
    async openText(model, { options }) {
      const endpoint = endpointFor(model);
      return {
        endpoint,
        style: COMPLETION_MODEL.test(model) ? "completion" : "chat",
        mayReason: !NEVER_REASONS.test(model),
        send: withResponses(openaiText(endpoint, model, options), endpoint, model, options),
      };
    },
    async openEmbeddings(model, { options }) {
      const endpoint = endpointFor(model);
      const send = openaiEmbeddings(endpoint, model, { encoding_format: "base64", ...options });
      return { endpoint, batchSize: 128, windowBytes: 8000, send };
    },
  };
}

export const openai = openaiProvider(() =>
  openEndpoint({
    url: variable("OPENAI_BASE_URL", "OPENAI_API_BASE") ?? "https://api.openai.com/v1",
    key: requiredVariable("openai", "OPENAI_API_KEY"),
    setBy: { key: "OPENAI_API_KEY", address: "OPENAI_BASE_URL" },
    headers: () => ({
      "openai-organization": variable("OPENAI_ORG_ID"),
      "openai-project": variable("OPENAI_PROJECT_ID"),
    }),
  }),
);

export const azure = openaiProvider((deployment) => {
  const resource = requiredVariable("azure", "AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE");
  const root = resource.replace(/(\/openai(\/.*)?|\/+)$/, "");
  const version = variable("OPENAI_API_VERSION", "AZURE_OPENAI_API_VERSION", "AZURE_API_VERSION");
  const token = variable("AZURE_OPENAI_AD_TOKEN");
  // Dated versions of the API name the deployment in the path. The v1 API takes it as the model.
  const path = version?.match(/^\d{4}-/)
    ? `deployments/${encodeURIComponent(deployment)}?api-version=${encodeURIComponent(version)}`
    : "v1";
  return openEndpoint({
    url: `${root}/openai/${path}`,
    key: token ?? requiredVariable("azure", "AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    keyHeader: token ? undefined : "api-key",
    setBy: { key: token ? "AZURE_OPENAI_AD_TOKEN" : "AZURE_OPENAI_API_KEY", address: "AZURE_OPENAI_ENDPOINT" },
  });
});
