FROM python:3.11-slim AS build
ENV PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/lore && /opt/lore/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/lore/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home lore \
    && install --directory --owner lore --group lore --mode 700 /var/lib/lore /var/cache/lore
COPY --from=build /opt/lore /opt/lore
ENV PATH=/opt/lore/bin:$PATH \
    LORE_HOME=/var/lib/lore \
    LORE_CACHE=/var/cache/lore \
    LORE_HOST=0.0.0.0
USER 10001:10001
WORKDIR /home/lore
VOLUME ["/var/lib/lore", "/var/cache/lore"]
EXPOSE 18901
CMD ["lore", "web"]
