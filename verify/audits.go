package verify

// AuditInfo describes an audit to a front end.
type AuditInfo struct {
	// Name is the audit's command, and the Audit of its findings.
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Routes are those that Options.Routes can pick.
	Routes []RouteInfo `json:"routes"`
	// Arrays are those that a result may have. The first is the main one.
	Arrays []ArrayInfo `json:"arrays"`
}

// RouteInfo describes a route.
type RouteInfo struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// OnRequest says that it runs only if Options.Routes names it.
	OnRequest bool `json:"on_request"`
}

// ArrayInfo describes an array of a result.
type ArrayInfo struct {
	// Name is NumPy's name, and Aliases are other libraries', the likeliest first.
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	// Required says that no result is without it.
	Required bool `json:"required"`
}

// Audits lists the audits. The caller must not change what the entries refer to.
func Audits() []AuditInfo {
	return []AuditInfo{
		svdInfo,
		eigInfo,
		pcaInfo,
		kpcaInfo,
		lstsqInfo,
		flowInfo,
		svmInfo,
		productInfo,
		solveInfo,
		gpInfo,
		kernelFlowInfo,
	}
}
