package docs_test

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"saltgate/docs"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy"
	"saltgate/proxy/check"
	"saltgate/proxy/config"
	"saltgate/proxy/minion"
)

// The commands that need a master run in e2e/docs_test.go.

const root = ".."

func pages(t *testing.T) []docs.Page {
	t.Helper()
	all, err := docs.Pages(root)
	if err != nil || len(all) < 10 {
		t.Fatalf("%d pages, %v", len(all), err)
	}
	return all
}

func TestLinksLeadSomewhereAndReachEveryPage(t *testing.T) {
	all, linked := pages(t), map[string]bool{"README.md": true}
	for _, page := range all {
		for _, link := range page.Links {
			if strings.HasPrefix(link, "https://") {
				continue
			}
			path, anchor, _ := strings.Cut(link, "#")
			target := page.Name
			if path != "" {
				target = filepath.Join(filepath.Dir(page.Name), path)
				linked[target] = true
			}
			_, err := os.Stat(filepath.Join(root, target))
			if err != nil || anchor != "" && !slices.ContainsFunc(all, func(p docs.Page) bool { return p.Name == target && slices.Contains(p.Anchors, anchor) }) {
				t.Errorf("%s: the link to %s leads nowhere", page.Name, link)
			}
		}
	}
	for _, page := range all {
		if !linked[page.Name] {
			t.Errorf("no page links to %s", page.Name)
		}
	}
}

func TestTargetsTestsAndUnitsExist(t *testing.T) {
	for _, page := range pages(t) {
		for _, command := range page.Commands {
			words, err := shlex.Split(command.Text)
			if err == nil && command.OnlyChecked() {
				err = map[string]func([]string) error{"make": checkMake, "go": checkGo, "systemctl": checkUnit}[words[0]](words[1:])
			}
			if err != nil {
				t.Errorf("%s, %s: %s: %v", page.Name, command, command.Text, err)
			}
		}
	}
}

func checkMake(args []string) error {
	if output, err := exec.Command("make", append([]string{"--dry-run", "-C", root}, args...)...).CombinedOutput(); err != nil {
		return errors.New(string(output))
	}
	return nil
}

func checkGo(args []string) error {
	var tests []byte
	for _, arg := range args {
		if folder := filepath.Join(root, strings.TrimSuffix(arg, "...")); strings.HasPrefix(arg, "./") {
			if _, err := os.Stat(folder); err != nil {
				return err
			}
			paths, _ := filepath.Glob(filepath.Join(folder, "*_test.go"))
			for _, path := range paths {
				text, _ := os.ReadFile(path)
				tests = append(tests, text...)
			}
		}
	}
	for flag, kind := range map[string]string{"-run": "Test", "-bench": "Benchmark", "-fuzz": "Fuzz"} {
		if i := slices.Index(args, flag); i >= 0 && args[i+1] != "^$" {
			pattern, _, _ := strings.Cut(args[i+1], "/")
			if !slices.ContainsFunc(regexp.MustCompile(`\b`+kind+`\w+`).FindAll(tests, -1), regexp.MustCompile(pattern).Match) {
				return fmt.Errorf("no %s matches %s", kind, pattern)
			}
		}
	}
	return nil
}

func checkUnit(args []string) error {
	name, _, _ := strings.Cut(args[len(args)-1], "@")
	if units, _ := filepath.Glob(filepath.Join(root, "deploy/systemd", name+"*.service")); units == nil && name != "salt-proxy" {
		return errors.New("there is no such unit")
	}
	return nil
}

func TestEverySettingAndStatePassesCheck(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range page.Settings {
			if err := checkBlock(t.TempDir(), block.Text); err != nil {
				t.Errorf("%s, %s: %v", page.Name, block, err)
			}
		}
	}
}

func checkBlock(dir, text string) error {
	doc, err := yaml.Load(text)
	data, _ := doc.(*value.Dict)
	cfg, configErr := config.New(dir, data)
	if err := errors.Join(err, configErr); err != nil {
		return err
	}
	pool := proxy.NewPool(cfg.Saltgate, slog.New(slog.DiscardHandler))
	checker := check.New(cfg, nil, pool)
	switch docs.KindOf(data) {
	case docs.Options:
		err = errors.Join(store.WriteFile(filepath.Join(dir, "proxy"), []byte(text)), checker.Configuration(dir), checkProxy(cfg, data.Sub("proxy"), pool))
	case docs.States:
		err = errors.Join(store.WriteFile(filepath.Join(dir, "example.sls"), []byte(text)), checker.States(dir))
	case docs.Roster:
		for _, id := range data.Keys() {
			entry := data.Sub(value.Str(id))
			entry.Delete("grains")
			err = errors.Join(err, checkProxy(cfg, cmp.Or(entry.Sub("proxy"), entry.Merged(value.DictOf("proxytype", "linux"), false)), pool))
		}
	default:
		return errors.New("this test does not know what kind of file that is")
	}
	for _, finding := range checker.Findings() {
		err = errors.Join(err, errors.New(finding.Message))
	}
	return err
}

func checkProxy(cfg *config.Config, mapping *value.Dict, pool *minion.Pool) (err error) {
	if mapping.At("proxytype") == "deltaproxy" {
		_, err = minion.Members(mapping)
	} else if mapping != nil {
		_, err = minion.DeviceSpec(cfg, mapping, pool.Platforms)
	}
	return err
}

func TestTheConfigurationPageIsWhole(t *testing.T) {
	page, err := os.ReadFile("configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, err = config.New("", value.DictOf("saltgate", value.DictOf("?", 1)))
	_, settings, _ := strings.Cut(fmt.Sprint(err), "there are ")
	want := strings.Split(settings, ", ")
	formats, err := exec.Command("grep", "-rho", "--include=*.go", "--exclude=*_test.go", `store.Format{Name: "[^"]*", Version: [0-9]*`, root).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range regexp.MustCompile(`"(.*)", Version: (\d+)`).FindAllStringSubmatch(string(formats), -1) {
		want = append(want, format[1]+" "+format[2])
	}
	for _, name := range want {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("configuration.md lacks `%s`", name)
		}
	}
}
