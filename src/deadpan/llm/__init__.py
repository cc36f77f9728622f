"""Asking a language model whether texts are sarcastic, over the OpenAI chat-completions protocol."""
