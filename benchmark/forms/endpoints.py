from django import forms

from benchmark.models.queue import MAX_CONCURRENCY


class EndpointForm(forms.Form):
    base_url = forms.CharField(
        label="Provider or base URL",
        max_length=200,
        help_text=(
            "OpenAI, Anthropic, Google, OpenRouter, Ollama, vLLM or llama.cpp, or an address such "
            "as http://localhost:8000/v1."
        ),
    )
    name = forms.CharField(required=False, max_length=200, help_text="Optional.")
    key_env = forms.CharField(
        label="Key variable",
        required=False,
        help_text=(
            "The name of the environment variable that holds the key, never the key. Empty for "
            "the provider's usual one, or none."
        ),
    )
    concurrency = forms.IntegerField(
        label="Calls at once", required=False, min_value=1, max_value=MAX_CONCURRENCY
    )
    calls_per_minute = forms.IntegerField(
        label="Calls a minute", required=False, min_value=0, help_text="0 for no limit."
    )
