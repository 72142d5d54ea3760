{% for n in range(10) %}
/srv/ten/{{ n }}.html:
  file.managed:
    - source: salt://nginx/index.html
    - template: jinja
    - makedirs: True
    - mode: 644
{% endfor %}
