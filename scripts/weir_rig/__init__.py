"""Real servers and an independent client for tests, benchmarks and the demo."""
