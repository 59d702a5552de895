"""Short messages to chat, e-mail and webhooks: what is worth telling, when, and its delivery."""
