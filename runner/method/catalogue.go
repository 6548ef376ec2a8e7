package method

func init() {
	decay := Parameter{Name: "eta_decay"}
	tau2 := Parameter{Name: "tau2", Default: 0.5}
	epoch := Parameter{Name: "epoch", Default: 2}
	for _, m := range []Method{
		{Name: "gd", FullBatch: true},
		{Name: "gdm", FullBatch: true, Momentum: true},
		{Name: "nag", FullBatch: true, Momentum: true},
		{Name: "ppa", FullBatch: true, Implicit: true},
		{Name: "ppam", FullBatch: true, Implicit: true, Momentum: true},
		{Name: "sgd", Parameters: []Parameter{decay}},
		{Name: "sgdm", Momentum: true, Parameters: []Parameter{decay}},
		{Name: "snag", Momentum: true, Parameters: []Parameter{decay}},
		{Name: "sppa", Implicit: true, Parameters: []Parameter{decay}},
		{Name: "sppam", Implicit: true, Momentum: true, Parameters: []Parameter{decay}},
		{Name: "adam", Momentum: true},
		{Name: "svrg", Parameters: []Parameter{epoch}},
		{Name: "svrg++"},
		{Name: "saga"},
		{Name: "katyusha", Momentum: true, Parameters: []Parameter{tau2, epoch}},
		{Name: "katyusha-ns", Parameters: []Parameter{tau2, epoch}},
		{Name: "katyusha-naive", Momentum: true, Parameters: []Parameter{epoch}},
		{Name: "katyusha-magnet", Momentum: true, Parameters: []Parameter{tau2, {Name: "epoch", Default: 1}}},
	} {
		Register(m)
	}
}
