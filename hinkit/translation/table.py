"""The translators by name. Each is imported on first use."""

TRANSLATORS = {
    "mt-tf": "hinkit.translation.mt_tf:TransformerTranslator",
    "frequency": "hinkit.translation.frequency:Frequency",
}
DEFAULT_TRANSLATOR = "mt-tf"
BASELINE = "frequency"
