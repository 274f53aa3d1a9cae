"""The model card. The manual documents `cli.pages.card.write_card` at this import path."""
