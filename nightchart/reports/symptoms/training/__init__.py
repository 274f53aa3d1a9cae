"""Train the symptom model. Only maintainers run this, since the trained model is in the package."""
