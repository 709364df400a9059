"""Every recommender by name. An entry is imported when it is first used."""

DEFAULT_MODEL = "blend"

MODELS = {
    "blend": "hinkit.models.blend.model:Blend",
    "pathcount": "hinkit.models.pathcount:PathCount",
    "metapath2vec": "hinkit.models.metapath2vec:Metapath2Vec",
    "pathsim": "hinkit.models.pathsim:PathSim",
    "popular": "hinkit.models.popular:Popular",
    "itemknn": "hinkit.models.itemknn:ItemKnn",
    "ease": "hinkit.models.ease:Ease",
    "ials": "hinkit.models.ials:Ials",
    "svdfeature-hete": "hinkit.models.neural.factorisation:SvdFeatureHete",
}
