"""From an experiment's runs to its table and figures. No fit depends on this folder."""
