package outside

// Model is one of MLflow's logged models. Its files are artifacts, of which its id is the owner.
type Model struct {
	ID         string  `json:"id"`
	Name       string  `json:"name"`
	Type       string  `json:"type"`
	Status     string  `json:"status"`
	Run        string  `json:"run"` // the id of the run that made it, or ""
	Created    int64   `json:"created"`
	Updated    int64   `json:"updated"`
	Params     []Label `json:"params"`
	Tags       []Label `json:"tags"`
	Deleted    bool    `json:"deleted"`
	Experiment int64   `json:"-"`
}
