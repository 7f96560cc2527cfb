"""The pytest plugin. It passes on what the command says, and holds no attack and no judgement."""
