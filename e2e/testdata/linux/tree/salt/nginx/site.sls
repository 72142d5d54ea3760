include:
  - nginx

extend:
  nginx:
    service:
      - watch:
        - file: /etc/nginx/sites-available/default

/etc/nginx/sites-available/default:
  file.managed:
    - source: salt://nginx/default.conf
    - template: jinja
    - user: root
    - group: root
    - mode: 644
    - require:
      - pkg: nginx

/srv/www/index.html:
  file.managed:
    - source: salt://nginx/index.html
    - template: jinja
    - makedirs: True
    - mode: 644
