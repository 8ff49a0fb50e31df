from django.contrib.auth import views as auth_views
from django.urls import include, path

from medley_site import views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("login/", auth_views.LoginView.as_view(template_name="site/login.html"), name="login"),
    path("logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("", include("benchmark.urls")),
    path("", include("ratings.urls")),
]
