from django.contrib.auth.views import LogoutView
from django.urls import include, path

from medley_site.views import account, errors, home, researchers, signing_in, status

urlpatterns = [
    path("", include("ratings.urls")),  # first, since raters make most of the requests
    path("", home.home, name="home"),
    path("healthz", status.healthz, name="healthz"),
    path("status/", status.status_page, name="status"),
    path("login/", signing_in.sign_in, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("forgot-password/", signing_in.forgot_password, name="forgot-password"),
    path("sign-in/<int:user_id>/<token>/", signing_in.sign_in_by_link, name="sign-in"),
    path(
        "set-password/<int:user_id>/<token>/", signing_in.set_password_by_link, name="set-password"
    ),
    path("account/", account.account, name="account"),
    path("account/password/", account.change_password, name="change-password"),
    path("account/api-token/", account.api_token, name="api-token"),
    path("researchers/", researchers.researchers, name="researchers"),
    path("researchers/<int:user_id>/link/", researchers.new_link, name="researcher-link"),
    path("researchers/<int:user_id>/active/", researchers.set_active, name="researcher-active"),
    path("tasks/<slug:code>/", home.task, name="task"),
    path("api/", include("ratings.api.urls")),
    path("", include("benchmark.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
