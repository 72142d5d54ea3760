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
	getter, ok := drivers.FindGetter(name)
	if !ok {
		return expect.Verdict{}, fmt.Errorf("the validation file names %s, which is no getter", name)
	}
	keywords := want.Sub("_kwargs")
	want.Delete("_kwargs")
	want.Delete("_name")
	got, err := get(ctx, j, getter, nil, keywords)
	if err != nil {
		return expect.Verdict{}, err
	}
	return expect.Comply(want, got)
}
