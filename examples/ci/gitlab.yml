# For .gitlab-ci.yml. docs/ci.md explains it.
variables:
  PROJECT: stats # the folder of project.yaml; `.` for the top
  PACKAGE: ./tools/qvrbuild.deb # or use an image that has qvrbuild

.qvrbuild:
  image: debian:stable-slim
  before_script:
    - apt-get update && apt-get install -y "$PACKAGE" git ninja-build
  artifacts:
    when: always
    reports:
      junit: qvrbuild.xml

.build:
  extends: .qvrbuild
  parallel: 4
  variables:
    QVRBUILD_CACHE_DIR: $CI_PROJECT_DIR/.qvr-cache
  script:
    - >-
      qvrbuild -C "$PROJECT" all --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --report "junit=$CI_PROJECT_DIR/qvrbuild.xml"

# GitLab keeps the caches of protected branches apart. So this job also leaves a copy for merge
# requests, and never reads that copy back, since any branch could have replaced it.
build:
  extends: .build
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    - key: qvrbuild-$CI_NODE_INDEX-$CI_NODE_TOTAL
      paths: [.qvr-cache/]
      when: always
    - key: qvrbuild-copy-$CI_NODE_INDEX-$CI_NODE_TOTAL
      paths: [.qvr-cache/]
      when: always
      unprotect: true
      policy: push

build-request:
  extends: .build
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    QVRBUILD_CACHE_READ_ONLY: "1"
  cache:
    - key: qvrbuild-copy-$CI_NODE_INDEX-$CI_NODE_TOTAL
      paths: [.qvr-cache/]
      unprotect: true
      policy: pull

impact:
  extends: .qvrbuild
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # The clone is shallow, and may lack the base. A pipeline for the merged result names the
    # commit that it merged into.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - git fetch --depth 1 origin "$base"
    - >-
      qvrbuild -C "$PROJECT" diff "$base" HEAD --fail-on breaking
      --report "junit=$CI_PROJECT_DIR/qvrbuild.xml"
