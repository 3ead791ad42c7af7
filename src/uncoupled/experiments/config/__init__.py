"""From the config to jobs: loading the settings, checking them, and planning the fits."""
