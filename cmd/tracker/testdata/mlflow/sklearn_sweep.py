"""A sweep and a grid search under scikit-learn's autolog, with a model that is loaded back."""

import mlflow
import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV

mlflow.sklearn.autolog()
X = np.random.default_rng(0).normal(size=(200, 4))
y = (X[:, 0] + X[:, 1] > 0).astype(int)

mlflow.set_experiment("sklearn")
for eta0 in [0.01, 10]:
    with mlflow.start_run() as run:
        model = SGDClassifier(learning_rate="constant", eta0=eta0, random_state=1).fit(X, y)
assert (mlflow.sklearn.load_model(f"runs:/{run.info.run_id}/model").coef_ == model.coef_).all()
assert len(mlflow.get_run(run.info.run_id).inputs.dataset_inputs) == 1

mlflow.set_experiment("search")
mlflow.sklearn.autolog(log_models=False)
GridSearchCV(SGDClassifier(learning_rate="constant", random_state=1), {"eta0": [0.01, 0.1, 1]}, cv=2).fit(X, y)
