services:
  studio:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 90s # running syncs are cancelled first, and their AI calls end
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["studio:/data"]
    depends_on: [meilisearch]
    environment: # a name with no value is passed on only if it is set
      MEILI_KEY: ${MEILI_MASTER_KEY:?put a key of 16 characters or more in .env}
      PIPELINE_STUDIO_PASSWORD:
      PIPELINE_STUDIO_PUBLIC_URL:
      PIPELINE_STUDIO_ALLOWED_HOSTS: studio
      FORWARDED_ALLOW_IPS:
      OPENROUTER_API_KEY:

  meilisearch:
    # Meilisearch opens only the data of its own release. Set MEILI_VERSION in .env to stay on an earlier one.
    image: getmeili/meilisearch:${MEILI_VERSION:-v1.56}
    restart: unless-stopped
    ports: ["127.0.0.1:7700:7700"]
    volumes: ["meilisearch:/meili_data"]
    environment:
      MEILI_MASTER_KEY: ${MEILI_MASTER_KEY:?put a key of 16 characters or more in .env}
      MEILI_ENV: production
      MEILI_NO_ANALYTICS: "true"

volumes:
  studio:
  meilisearch:
