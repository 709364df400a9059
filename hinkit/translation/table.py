"""The translators by name. Each is imported on first use."""

TRANSLATORS = {
    "mt-tf": "hinkit.translation.mt_tf:TransformerTranslator",
    "mt-cnn": "hinkit.translation.mt_cnn:ConvolutionTranslator",
    "nqcfg": "hinkit.translation.nqcfg:KimTranslator",
    "lstm": "hinkit.translation.lstm:LSTMTranslator",
    "rlstm": "hinkit.translation.lstm:ReversedLSTMTranslator",
    "tf": "hinkit.translation.transformer:PlainTransformerTranslator",
    "frequency": "hinkit.translation.frequency:Frequency",
}
DEFAULT_TRANSLATOR = "mt-tf"
BASELINE = "frequency"
