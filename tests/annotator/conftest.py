from tests.training_once import each_model_is_trained_once, trained_models  # noqa: F401
