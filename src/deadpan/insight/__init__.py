"""What a score means: explanations, intended sentiment, language and prevalence."""
