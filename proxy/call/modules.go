package call

// HasModule reports whether any function's name starts with "module.".
func (r *Registry) HasModule(module string) bool { return r.builtin[ModulesDir+"/"+module] }
