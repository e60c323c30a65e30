"""Facts or a proposal, as a Site: devices, cards, links and roles."""
