// Package docs reads the manual, for the tests that run its examples.
package docs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// Page is one Markdown file.
type Page struct {
	// Name is its path from the checkout's root.
	Name           string
	Links, Anchors []string
	// Commands are the lines of its sh blocks, the prompted ones of its console blocks, and make and go test in its prose.
	Commands []Example
	// Settings are its yaml blocks.
	Settings []Example
}

// Example is a command or a block, and the line on which it starts.
type Example struct {
	Line int
	Text string
}

func (e Example) String() string { return fmt.Sprint("line ", e.Line) }

// Program returns a command's first word.
func (e Example) Program() string { return strings.Fields(e.Text)[0] }

// OnlyChecked reports a command that a test cannot run, since it runs the tests or needs the host's systemd.
func (e Example) OnlyChecked() bool {
	return slices.Contains([]string{"make", "go", "systemctl"}, e.Program())
}

// Pages reads the manual of the checkout at root.
func Pages(root string) (pages []Page, err error) {
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			name, _ := filepath.Rel(root, path)
			pages = append(pages, parse(name, source))
		}
	}
	return pages, nil
}

var notInAnchor = regexp.MustCompile(`[^\w\- ]`)

func parse(name string, source []byte) Page {
	p := Page{Name: name}
	lineAt := func(offset int) int { return 1 + bytes.Count(source[:offset], []byte("\n")) }
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.Links = append(p.Links, string(node.Destination))
		case *ast.Image:
			p.Links = append(p.Links, string(node.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(node.Lines().Value(source)))
			p.Anchors = append(p.Anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"))
		case *ast.CodeSpan:
			span := node.FirstChild().(*ast.Text).Segment
			if code := string(span.Value(source)); strings.HasPrefix(code, "make ") || strings.HasPrefix(code, "go test ") {
				p.Commands = append(p.Commands, Example{lineAt(span.Start), code})
			}
		case *ast.FencedCodeBlock:
			p.addBlock(string(node.Language(source)), Example{lineAt(node.Lines().At(0).Start), string(node.Lines().Value(source))})
		}
		return ast.WalkContinue, nil
	})
	return p
}

func (p *Page) addBlock(language string, block Example) {
	if language == "yaml" {
		p.Settings = append(p.Settings, block)
	}
	for i, line := range strings.Split(strings.ReplaceAll(block.Text, "\\\n", " "), "\n") {
		command, prompted := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if language == "console" && prompted || language == "sh" && command != "" && command[0] != '#' {
			p.Commands = append(p.Commands, Example{block.Line + i, command})
		}
	}
}
