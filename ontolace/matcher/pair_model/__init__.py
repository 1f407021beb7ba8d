"""The trained model that reads two classes and says how they are related. docs/model.md is its card."""
