FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/flake-triage \
 && /opt/flake-triage/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home triage && install -d -o triage -g triage -m 700 /data
COPY --from=build /opt/flake-triage /opt/flake-triage
ENV PATH=/opt/flake-triage/bin:$PATH PYTHONUNBUFFERED=1 TRIAGE_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["flake-triage", "serve", "--host", "0.0.0.0"]
