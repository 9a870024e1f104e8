"""Hidden Markov models and unigram baselines: taggers that count."""
