package napalm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"saltgate/drivers"
	"saltgate/internal/expect"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

func complianceReport(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	keywords := value.DictOf("path", a.Value("filepath"), "string", a.Value("string"), "default_renderer", a.Value("renderer"))
	keywords.Update(a.Keywords)
	validation, err := j.Call(ctx, "slsutil.renderer", nil, keywords)
	if err != nil {
		return nil, err
	}
	return netjob.Reply(report(ctx, j, validation)), nil
}

// validateSource is NAPALM's own method, whose file is plain YAML.
func validateSource(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if a.Text("validation_file") == "" {
		return netjob.Reply(report(ctx, j, a.Value("validation_source"))), nil
	}
	return j.Call(ctx, "napalm.compliance_report", []value.Value{a.Value("validation_file"), nil, "yaml"}, nil)
}

var errValidation = errors.New("the validation file must be a list of mappings, from a getter's name to what it should return")

func report(ctx context.Context, j *call.Job, validation value.Value) (value.Value, error) {
	checks, ok := value.Items(validation)
	if !ok {
		return nil, errValidation
	}
	results, skipped, complies := value.NewDict(len(checks)), value.NewList(), true
	for _, check := range checks {
		byGetter, ok := check.(*value.Dict)
		if !ok {
			return nil, errValidation
		}
		for name, expected := range byGetter.All() {
			want, ok := expected.(*value.Dict)
			if !ok {
				return nil, errValidation
			}
			key := value.Str(name)
			if label := want.At("_name"); value.Truthy(label) {
				key = value.Str(label)
			}
			v, err := validate(ctx, j, value.Str(name), want.Clone())
			switch {
			case errors.Is(err, drivers.ErrUnsupported):
				results.Set(key, value.DictOf("skipped", true, "reason", "NotImplemented"))
				skipped.Append(key)
			case err != nil:
				return nil, err
			default:
				results.Set(key, cmp.Or(v.Details, value.DictOf("complies", v.Complies)))
				complies = complies && v.Complies
			}
		}
	}
	results.Update(value.DictOf("skipped", skipped, "complies", complies))
	return results, nil
}

func validate(ctx context.Context, j *call.Job, name string, want *value.Dict) (expect.Verdict, error) {
	keywords := want.Sub("_kwargs")
	want.Delete("_kwargs")
	want.Delete("_name")
	got, err := collect(ctx, j, name, keywords)
	if err != nil {
		return expect.Verdict{}, err
	}
	return expect.Comply(want, got)
}

// collect runs a method that a validation file may name. NAPALM would run any, commit_config too.
func collect(ctx context.Context, j *call.Job, name string, keywords *value.Dict) (value.Value, error) {
	if getter, ok := drivers.FindGetter(name); ok {
		typed, err := get(ctx, j, getter, nil, keywords)
		return value.Of(typed), err
	}
	switch {
	// None of NAPALM's own drivers has get_firewall_policies.
	case name == "get_firewall_policies", name == "cli" && !drivers.Supports[drivers.CLI](netjob.Platform(j)):
		return nil, netjob.NotImplemented(j, name)
	case name != "cli" && name != "is_alive":
		return nil, fmt.Errorf("the validation file names %s, which is no getter", name)
	}
	m, _ := findMethod(name)
	returned, err := m.call(ctx, j, nil, keywords)
	reply, _ := returned.(*value.Dict)
	if err == nil && reply.At("result") != true {
		err = errors.New(value.Str(reply.At("comment")))
	}
	return reply.At("out"), err
}
