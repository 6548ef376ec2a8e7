package outside

import (
	"slices"
	"strings"
)

// Role is a meaning that a parameter can have.
type Role string

const (
	Method Role = "method"
	Eta    Role = "eta"
	Beta   Role = "beta"
	Batch  Role = "batch"
	Seed   Role = "seed"
)

// AllRoles lists every Role.
var AllRoles = []Role{Method, Eta, Beta, Batch, Seed}

// Tag is the experiment's tag in which a user names the parameter that has the role.
func (r Role) Tag() string { return "tracker." + string(r) }

// Roles holds the parameter that a user has named for some of the roles.
type Roles map[Role]string

// RolesIn reads an experiment's tags.
func RolesIn(tags []Label) Roles {
	roles := Roles{}
	for _, role := range AllRoles {
		if name := Find(tags, role.Tag()); name != "" {
			roles[role] = name
		}
	}
	return roles
}

// usualNames are those of PyTorch, Lightning, Keras, Hugging Face and scikit-learn, and common ones of people's own.
var usualNames = map[Role][]string{
	Method: {"method", "optimizer", "optimiser", "optimizer_name",
		"optimiser_name", "optim", "optim_name", "opt", "opt_name",
		"optimizer_type", "optimizer_class", "optimizer_class_path", "optimizer_target", "solver"},
	Eta: {"lr", "learning_rate", "eta", "optimizer_learning_rate",
		"optimizer_lr", "opt_learning_rate", "learning_rate_init",
		"eta0", "base_lr", "stepsize", "step_size"},
	Beta:  slices.Concat([]string{"momentum", "beta", "optimizer_momentum", "opt_momentum"}, adamsBeta),
	Batch: {"batch_size", "batch", "train_batch_size", "per_device_train_batch_size"},
	Seed:  {"seed", "random_seed", "random_state", "seed_everything"},
}

// RoleOf is the role that a parameter of that name usually has, or "".
func RoleOf(name string) Role {
	for role, names := range usualNames {
		if slices.Contains(names, strings.ToLower(name)) {
			return role
		}
	}
	return ""
}

var adamsBeta = []string{"beta1", "beta_1", "adam_beta1", "optimizer_beta_1", "opt_beta_1"}

// endings returns a key in lower case, and then what is left as each of its leading parts is taken off.
// So model.optimizer.lr gives model_optimizer_lr, optimizer_lr and lr.
func endings(key string) []string {
	key = strings.ToLower(key)
	if !strings.ContainsAny(key, "./") && !strings.Contains(key, "__") {
		return []string{key}
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(key, "__", "."), func(r rune) bool { return r == '.' || r == '/' })
	all := make([]string, len(parts))
	for i := range slices.Backward(parts) {
		parts[i] = strings.Trim(parts[i], "_")
		all[i] = strings.Join(parts[i:], "_")
	}
	return all
}
